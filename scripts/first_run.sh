#!/usr/bin/env bash
# Usage: scripts/first_run.sh [SYSTEM...], as root; see tests/README.md.
# Runs the README's two commands on the working tree as a new user would: without root, in a fresh
# Debian 13 that has only what the README asks for.
set -euo pipefail
script=$(readlink -f "$0")
cd "$(dirname "$script")/.."

systems=(debian conda-3.10-clang conda-3.14-gcc)
suite=trixie
user=newcomer
uid=4321
home=/home/$user
# Not in the checkout, where root's files would lock its owner out.
store=$(readlink -m "${FIRST_RUN_DIR:-/var/cache/pqbatch-first-run}")

fail() {
  echo "error: $*" >&2
  exit 2
}

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands it
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p
}

# Nothing is ever mounted outside a namespace of its own, so the roots are safe to delete.
make_base() {
  [ ! -d "$store/base" ] || return 0
  command -v debootstrap >/dev/null || fail "run this first: sudo apt-get install debootstrap"
  local mirror=${DEBIAN_MIRROR:-$(debian_mirror)}
  [ -n "$mirror" ] || fail "apt knows no Debian mirror here; name one in DEBIAN_MIRROR"
  echo "first-run: making a Debian root in $store/base"
  rm -rf "$store/base.part"
  unshare --mount debootstrap --force-check-gpg --variant=minbase --include=ca-certificates \
    --cache-dir="$store/debs" "$suite" "$store/base.part" "$mirror" >"$store/base.log" 2>&1 ||
    fail "debootstrap failed; see $store/base.log"
  chroot "$store/base.part" useradd --create-home --uid "$uid" "$user"
  mv "$store/base.part" "$store/base"
}

# How this machine reaches its packages, as NAME=VALUE lines.
network_settings() {
  { python3 -m pip config list 2>/dev/null || true; } |
    sed -nE "s/^(global|install)\.([a-z-]+)='(.*)'$/PIP_\U\2\E=\3/p" |
    sed -E ':dash; s/^([A-Z_]*)-/\1_/; t dash; s/\\n/ /g; /^PIP_(USER|CACHE_DIR)=/d'
  env | grep -iE '^(PIP_\w+|\w+_proxy|SSL_CERT_FILE|\w+_CA_BUNDLE|CONDA_(CHANNEL_ALIAS|SSL_VERIFY))=' |
    grep -vE '^PIP_(USER|CACHE_DIR)=' || true
}

# bind SOURCE PATH-IN-THE-ROOT [OPTION]
bind() {
  if [ -d "$1" ]; then mkdir -p "$root$2"; else install -D /dev/null "$root$2"; fi
  mount --bind ${3:+-o "$3"} "$1" "$root$2"
}

# enter ROOT UID COMMAND, in new namespaces.
enter() {
  local root=$1 settings setting
  mapfile -t settings < <(network_settings)
  mount -t proc proc "$root/proc"
  mount --rbind /sys "$root/sys"
  mount --rbind /dev "$root/dev"
  bind "$store/debs" /var/cache/apt/archives
  bind "$store/downloads" /var/cache/downloads
  cp -L /etc/resolv.conf /etc/hosts "$root/etc"
  # Certificates and folders of wheels.
  for setting in "${settings[@]}"; do
    setting=${setting#*=}
    if [[ $setting = /* && -e $setting ]] && ! mountpoint -q "$root$setting"; then
      [ "$2" = 0 ] || bind "$setting" "$setting" ro
    fi
  done
  local path=/usr/local/bin:/usr/bin:/bin
  [ "$2" != 0 ] || path+=:/usr/sbin:/sbin
  chroot --userspec="$2:$2" "$root" env -i -C "$home" HOME="$home" PATH="$path" LANG=C.UTF-8 \
    "${settings[@]}" PIP_CACHE_DIR=/var/cache/downloads/pip \
    CONDA_PKGS_DIRS=/var/cache/downloads/conda ${WORKERS:+WORKERS="$WORKERS"} bash -ec "$3"
}

inside() { unshare --mount --pid --fork --kill-child "$script" --enter "$root" "$@"; }

# conda-forge's compilers do not see the system's libraries, so Google Benchmark is theirs too.
conda_packages() {
  local python compiler
  IFS=- read -r _ python compiler <<<"$1"
  [ "$compiler" = gcc ] || compiler+=" clangxx"
  echo "python=$python ${compiler/gcc/gcc gxx} make git benchmark"
}

make_root() {
  rm -rf "$root" "$root.ready"
  cp -a "$store/base" "$root"
  if [ "$1" = debian ]; then
    apt-config dump --format '%f "%v";%n' Acquire::http Acquire::https \
      >"$root/etc/apt/apt.conf.d/host" 2>/dev/null || true
    inside 0 'apt-get update && DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends g++ make python3-venv' || return
  else
    install "$(command -v micromamba)" "$root/usr/local/bin" || return
    inside "$uid" "micromamba create -y -p ~/conda -c conda-forge $(conda_packages "$1")" || return
  fi
  touch "$root.ready"
}

# What git tracks or would track, with its times, so that a second build does only what changed.
copy_tree() {
  install -d -o "$uid" -g "$uid" "$root$home/pqbatch"
  git -c safe.directory="$PWD" ls-files -z --cached --others --exclude-standard |
    tar --null --files-from - --ignore-failed-read -c |
    setpriv --reuid "$uid" --regid "$uid" --clear-groups tar -x -C /dev/fd/3 3<"$root$home/pqbatch"
}

# step SYSTEM COMMAND
step() {
  local start=$SECONDS status=passed activate=""
  # shellcheck disable=SC2016  # for the shell inside
  [ "$1" = debian ] || activate='eval "$(micromamba shell activate -s bash -p ~/conda)"'
  inside "$uid" "$activate
    cd pqbatch; $2" >>"$root.log" 2>&1 </dev/null || status=FAILED
  echo "first-run: $1: \`$2\` $status in $((SECONDS - start)) s"
  [ $status = passed ]
}

try_system() {
  local root=$store/$1
  echo "first-run: $1: the output goes to $root.log"
  : >"$root.log"
  if [ -z "${AGAIN:-}" ] || [ ! -e "$root.ready" ]; then
    make_root "$1" >>"$root.log" 2>&1 || fail "could not make $1; see $root.log"
  fi
  copy_tree || fail "could not copy the working tree to $root"
  if [ -n "${AGAIN:-}" ]; then
    step "$1" "$AGAIN"
  else
    step "$1" ./run_bench.sh && step "$1" "make test"
  fi
}

if [ "${1:-}" = --enter ]; then
  enter "${@:2}"
  exit
fi

[ $# -gt 0 ] || set -- "${systems[@]}"
for system in "$@"; do
  [[ $system =~ ^(debian|conda-3\.[0-9]+-(gcc|clang))$ ]] ||
    fail "unknown system '$system'; give debian, or conda-PYTHON-COMPILER such as ${systems[1]}"
  [ "$system" = debian ] || command -v micromamba >/dev/null ||
    fail "$system needs micromamba on the PATH"
done
[ "$(id -u)" = 0 ] || fail "making a fresh system needs root; the commands in it run without"

mkdir -p "$store/debs"
install -d -o "$uid" -g "$uid" "$store/downloads"
make_base
failures=0
for system in "$@"; do
  try_system "$system" || { failures=1 && tail -n 30 "$store/$system.log"; }
done
exit $failures
