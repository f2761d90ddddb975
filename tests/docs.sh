#!/usr/bin/env bash
# Runs every ```sh block of the README and the docs, each page in a scratch folder of its own, and
# every ```rust block that is a test. A block whose first line is "# Needs ..." is skipped.
# Usage: tests/docs.sh TOPSEED [SOURCE]. With SOURCE, the pages and examples are that tree's.
set -euo pipefail

bin=$(dirname "$(realpath "$1")")
root=$(realpath "$(dirname "$0")/..")
source=$(realpath "${2:-$root}")
built=${CARGO_TARGET_DIR:-$root/target}/debug
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export TOPSEED_CACHE=$scratch/cache

# Rust is compiled against this checkout's library, as the tests built it.
(cd "$root" && cargo build --quiet --lib --examples)
compile() { rustc --edition 2024 --extern "topseed=$built/libtopseed.rlib" -L "$built/deps" --out-dir "$scratch/rust" "$@"; }
for example in "$source"/examples/*.rs; do compile "$example"; done

# The README's test and install commands are run by .ci/run itself.
# shellcheck disable=SC2317 # The pages call it.
cargo() {
  case $* in
    test* | install*) ;;
    "run --release -- "*) topseed "${@:4}" ;;
    "run --example "*) "$scratch/rust/$3" "${@:5}" ;;
    *) echo "no stand-in for: cargo $*" >&2 && return 1 ;;
  esac
}
export -f cargo
export scratch

# Usage: blocks LANGUAGE PATTERN PAGE. Prints the blocks whose first line matches.
blocks() {
  awk -v fence="\`\`\`$1" '/^```/ { inside = ($0 == fence); first = 1; next }
    inside && first { first = 0; inside = ('"$2"') }
    inside' "$3"
}

run_page() {
  local folder
  folder=$scratch/$(basename "$1" .md)
  mkdir "$folder"
  cp -r "$source"/{configs,agents/bots,examples} "$folder"
  blocks sh '!/^# Needs /' "$1" > "$folder.sh"
  blocks rust '/^#.test/' "$1" > "$folder.rs"
  if [ -s "$folder.rs" ]; then
    compile --test --crate-name "test_of_page_$BASHPID" "$folder.rs"
    echo "$scratch/rust/test_of_page_$BASHPID" >> "$folder.sh"
  fi
  if ! (cd "$folder" && PATH=$bin:$PATH bash -ex "$folder.sh") > "$folder.log" 2>&1 < /dev/null; then
    tail -n 40 "$folder.log"
    echo "a command in $1 failed" >&2
    return 1
  fi
  echo "ok: $(grep -c . "$folder.sh") lines of ${1#"$source"/}"
}

status=0
for page in "$source/README.md" "$source"/docs/*.md; do
  run_page "$page" &
  wait $! || status=1
done
exit $status
