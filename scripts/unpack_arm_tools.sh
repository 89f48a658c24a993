#!/usr/bin/env bash
# Usage: scripts/unpack_arm_tools.sh PREFIX PACKAGE...
# Gives a user without root the cross compiler and qemu. Unpacks Debian's or Ubuntu's packages, with
# whatever they need that is not installed, in PREFIX/arm-tools, and puts their commands in
# PREFIX/bin. It leaves the system's apt state alone.
set -euo pipefail
prefix=$(readlink -f "$1")
shift
root=$prefix/arm-tools

mkdir -p "$root"/apt/{lists,archives}/partial "$prefix/bin"
apt=(apt-get -o "Dir::State::Lists=$root/apt/lists" -o "Dir::Cache=$root/apt" -o Debug::NoLocking=1)
"${apt[@]}" update || true # one source that is down need not matter
"${apt[@]}" install --download-only --yes --no-install-recommends "$@"
for package in "$root"/apt/archives/*.deb; do
  dpkg -x "$package" "$root"
done
rm -rf "$root/apt"

# The other emulators would take hundreds of megabytes.
find "$root/usr/bin" -name 'qemu-*' ! -name qemu-aarch64 -delete

# The compiler finds its parts wherever it lies, but the C library's linker scripts name them from
# the top. A bare name is looked for in the compiler's own folders.
for script in "$root"/usr/aarch64-linux-gnu/lib/lib{c.so,m.so,m.a}; do
  if grep -qsI GROUP "$script"; then
    sed -i 's|/usr/aarch64-linux-gnu/lib/||g' "$script"
  fi
done

libraries=$root/usr/lib/$(uname -m)-linux-gnu
for tool in "$root"/usr/bin/{aarch64-linux-gnu-*,qemu-aarch64}; do
  [ -x "$tool" ] || continue
  command=$prefix/bin/${tool##*/}
  cat >"$command" <<END
#!/bin/bash
export LD_LIBRARY_PATH=\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}${libraries@Q}
exec ${tool@Q} "\$@"
END
  chmod +x "$command"
done
