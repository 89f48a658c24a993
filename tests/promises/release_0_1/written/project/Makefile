plugins:
	$(CC) $(CPPFLAGS) -O1 -shared -fPIC -DLATER=$$(cat src/later) src/toys.c -o "$(OUT)/toys.so"
