#!/bin/sh
# Stands in for nvcc. The files beside it hold its version, and a pattern for the command lines
# that it refuses. It notes each call, and its objects are empty.
here=$(dirname "$0")
echo "$*" >>"$here/calls"
case $1 in
  --version) echo "Cuda compilation tools, release x, V$(cat "$here/version")" && exit ;;
  --list-gpu-code) echo sm_80 sm_89 sm_90 sm_100 sm_120 && exit ;;
esac
if echo "$*" | grep -qE -f "$here/refuses"; then
  echo "host_config.h:132:2: error: #error -- unsupported GNU version! gcc versions later..." >&2
  exit 1
fi
while [ $# -gt 0 ]; do
  case $1 in
    -o) cp "$here/empty.o" "$2" ;;
    -MF) echo "${2%.d}:" >"$2" ;;
  esac
  shift
done
