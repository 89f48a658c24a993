# `make install` builds the plug-in and puts it where pqbatch looks; `make uninstall` takes it away.
NAME := mine
# For the kernel alone. List what they need in CPU_FEATURES, by the names of /proc/cpuinfo:
#   make install CFLAGS='-O3 -mavx2' CPU_FEATURES=avx2
CFLAGS ?= -O3
CPU_FEATURES ?=
PQBATCH_PLUGINS ?= @HOME@/plugins
export PQBATCH_PLUGINS

COMMON := -Wall -Wextra -fPIC -fvisibility=hidden -I.

# Always built anew, so that the flags it records are those it was built with.
.PHONY: $(NAME).so install uninstall clean
$(NAME).so:
	$(CC) $(COMMON) $(CFLAGS) -c kernel.c -o kernel.o
	$(CC) $(COMMON) -O2 -c plugin.c -o plugin.o -DCPU_FEATURES='"$(CPU_FEATURES)"' \
	  -DCOMPILER="\"$$($(CC) --version | head -n 1)\"" -DFLAGS='"$(CFLAGS)"'
	$(CC) -shared -Wl,-z,defs plugin.o kernel.o $(LDFLAGS) $(LDLIBS) -o $@

install: $(NAME).so
	mkdir -p "$$PQBATCH_PLUGINS"
	install -m 644 $(NAME).so "$$PQBATCH_PLUGINS/$(NAME).so"
	install -m 644 primitives.toml "$$PQBATCH_PLUGINS/$(NAME).toml"

uninstall:
	rm -f "$$PQBATCH_PLUGINS/$(NAME).so" "$$PQBATCH_PLUGINS/$(NAME).toml"

clean:
	rm -f $(NAME).so kernel.o plugin.o
