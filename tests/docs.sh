#!/usr/bin/env bash
# Runs every ```sh block of the README and the docs, each page in a scratch folder of its own.
# A block whose first line is "# Needs ..." is skipped. Usage: tests/docs.sh TOPSEED
set -euo pipefail

bin=$(dirname "$(realpath "$1")")
root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Examples are built in the checkout. The README's test and install commands are run by .ci/run itself.
cargo() {
  case $* in
    test* | install*) ;;
    "run --release -- "*) topseed "${@:4}" ;;
    *) command cargo "$1" --quiet --manifest-path "$root/Cargo.toml" "${@:2}" ;;
  esac
}
export -f cargo
export root

for page in "$root/README.md" "$root"/docs/*.md; do
  folder=$scratch/$(basename "$page" .md)
  mkdir "$folder"
  cp -r "$root"/{configs,agents/bots,examples} "$folder"
  awk '/^```/ { inside = ($0 == "```sh"); first = 1; next }
       inside && first { first = 0; if (/^# Needs /) inside = 0 }
       inside' "$page" > "$folder.sh"
  if ! (cd "$folder" && PATH=$bin:$PATH bash -ex "$folder.sh") > "$folder.log" 2>&1 < /dev/null; then
    tail -n 40 "$folder.log"
    echo "a command in $page failed" >&2
    exit 1
  fi
  echo "ok: $(grep -c . "$folder.sh") lines of ${page#"$root"/}"
done
