# The toolchain of `make arm`: Debian's or Ubuntu's cross compiler, with qemu to run what it makes.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# CMake cannot work this out from a compiler that was unpacked and not installed.
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(PQBATCH_TARGET aarch64)

# The folder whose lib/ holds the target's loader and C library.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=ld-linux-aarch64.so.1
                OUTPUT_VARIABLE loader OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(loader "${loader}" REALPATH)
get_filename_component(PQBATCH_SYSROOT "${loader}/../.." ABSOLUTE)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${PQBATCH_SYSROOT})

# None of the host's libraries may be found. scripts/setup.sh unpacks arm64 packages in packages/.
list(APPEND CMAKE_FIND_ROOT_PATH ${PQBATCH_SYSROOT} ${CMAKE_BINARY_DIR}/packages)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_LIBDIR} ${PQBATCH_SYSROOT}/lib/pkgconfig)
