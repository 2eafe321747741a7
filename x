#!/usr/bin/env bash
# The project's commands. Each first installs what it lacks, and says what and why.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'END'
./x book          build the book, and say where to open it
./x test          run every check
./x bench [ARGS]  measure optbook beside gcc and valgrind (./x bench --help)
./x setup         only install what building needs, for `cargo run -p exercise`
END
}

missing=()
reasons=()

# need PACKAGE WHY CHECK...: notes the Debian package as missing unless the check succeeds.
need() {
  local package=$1 why=$2
  shift 2
  if ! "$@" >/dev/null 2>&1; then
    missing+=("$package")
    reasons+=("$why")
  fi
}

has() { command -v "$1"; }
any_exists() {
  for path in "$@"; do [ -e "$path" ] && return; done
  return 1
}

has_libclang() {
  [ -n "${LIBCLANG_PATH:-}" ] ||
    any_exists /usr/lib/llvm-*/lib/libclang.so /usr/lib{,64}/libclang.so* /Library/Developer/CommandLineTools/usr/lib/libclang.dylib \
      /Applications/Xcode.app/Contents/Developer/Toolchains/*/usr/lib/libclang.dylib
}

need_build_tools() {
  need build-essential "a C compiler and make, to build the Unicorn emulator" eval 'has cc && has make'
  need cmake "Unicorn's build system" has cmake
  need pkg-config "used by Unicorn's build" has pkg-config
  need libclang-dev "generates Unicorn's Rust bindings" has_libclang
}

need_oracles() {
  need gcc "the compiler that ours is checked against" has gcc
  need binutils "GNU as, ld and nm, which check our assembler and linker" has ld
  need clang-19 "a second compiler to check against" has clang-19
  need llvm-19 "checks our IR and debug information" has llvm-as-19
  need llvm-19-runtime "lli, which runs our IR" has lli-19
  need gdb "checks our debug information" has gdb
  need valgrind "checks our counts" has valgrind
  need csmith "writes random C programs" has csmith
  need libcsmith-dev "their headers" any_exists /usr/include/csmith/csmith.h
  need time "measures peak memory" any_exists /usr/bin/time
  need tmux "a terminal for the tests of the exercise runner" has tmux
}

need_page_tools() {
  need chromium "the browser that the pages are tested in" has chromium
  need fonts-noto-cjk "Japanese and Korean text in that browser" any_exists /usr/share/fonts/*/noto*/NotoSansCJK*
  need npm "runs the browser tests and lints the page script" has npm
  need gettext "checks our PO files" has msgfmt
}

install_missing() {
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "These are needed, and not installed:"
  for index in "${!missing[@]}"; do printf '  %-18s %s\n' "${missing[$index]}" "${reasons[$index]}"; done
  if ! has apt-get >/dev/null; then
    echo "Install them, then run this again. For the build tools:"
    if has brew >/dev/null; then
      echo "  brew install cmake pkg-config llvm"
    elif has dnf >/dev/null; then
      echo "  sudo dnf install gcc make cmake pkgconf clang-devel"
    elif has pacman >/dev/null; then
      echo "  sudo pacman -S base-devel cmake clang"
    else
      echo "  your system's form of: apt-get install ${missing[*]}"
    fi
    exit 1
  fi
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

has cargo >/dev/null || {
  echo "Rust is not installed. Get it from https://rustup.rs, then run this again." >&2
  exit 1
}

case "${1:-}" in
  setup)
    need_build_tools
    install_missing
    ;;
  book)
    need_build_tools
    install_missing
    cargo run --locked -p optbook --bin optbook -- build
    ;;
  test)
    need_build_tools
    need_oracles
    need_page_tools
    install_missing
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
    cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
    [ crates/pages/node_modules/.package-lock.json -nt crates/pages/package-lock.json ] || npm --prefix crates/pages ci
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- -D warnings
    npm --prefix crates/pages run lint
    cargo test --locked --workspace --no-fail-fast
    built=$(cd "${CARGO_TARGET_DIR:-target}/debug" && pwd)
    "$built/optbook" traces --check
    OPTBOOK=$built/optbook CHROMIUM=$(has chromium) npm --prefix crates/pages test
    ;;
  bench)
    need_build_tools
    need_oracles
    need linux-perf "times our code apart from the C library" has perf
    install_missing
    cargo build --locked --release --workspace
    exec "${CARGO_TARGET_DIR:-target}/release/optbook-bench" "${@:2}"
    ;;
  *)
    usage
    [ "${1:-}" = --help ]
    ;;
esac
