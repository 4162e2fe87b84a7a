# What the checks before a release share. Source it; it is not a program.
# shellcheck shell=bash
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

"$root/scripts/setup" test release
work=$(mktemp -d)
trap 'rm -rf --one-file-system "$work"' EXIT
cd "$work" || exit

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  "$@" >"$work/log" 2>&1 || { tail -n 60 "$work/log" && return 1; }
}

# build_project SOURCE BUILD TARGET [CMAKE ARGUMENT...]
build_project() {
  quietly cmake -G Ninja -S "$1" -B "$2" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:4}"
  quietly cmake --build "$2" --target "$3"
}

# check_switching LABEL COMMAND...: runs tests/fixtures/outside on each backend.
check_switching() {
  local label=$1 name line
  shift
  for name in openblas blis reference; do
    line=$(NDX_BACKEND=$name "$@")
    if [[ $line != "$name 1536 "*"/libndx_$name.so" ]]; then
      echo "$label: on $name the program printed: $line" >&2
      return 1
    fi
  done
  echo "$label: switches backends"
}

# make_packages: leaves the .deb and the tarball in the current folder.
make_packages() {
  configure release >/dev/null
  quietly build release
  quietly cpack --config "$root/build/release/CPackConfig.cmake" -B "$work"
}
