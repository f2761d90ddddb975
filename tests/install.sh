#!/usr/bin/env bash
# Installs topseed as users would, from a git URL and from its .crate files, and uses each outside
# the checkout. Then it lints the starters. Needs actionlint, ruff and mypy on PATH.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Unoptimised, it compiles quickly, and leaves target/release alone.
quick=()
for crate in topseed topseed-games topseed-agents; do quick+=(--config "profile.dev.package.$crate.opt-level=0"); done
install() { cargo install --quiet --debug "${quick[@]}" "$@"; }
plays() {
  "$1/bin/topseed" run --game 2048 --agent random --agent greedy --games 10 --out "$1/run" > /dev/null
  test -s "$1/run/charts/means.png"
}

# A repository of its own holds what is not committed yet, and works where the clone is shallow.
git init --quiet repository
git -C repository --work-tree "$root" add --all
git -C repository -c user.name=topseed -c user.email=topseed@example.org commit --quiet --message "Install this"
install --locked --git "file://$scratch/repository" --root from-git topseed
plays from-git

(cd "$root" && cargo package --quiet --no-verify --allow-dirty --exclude-lockfile -p topseed -p topseed-games -p topseed-agents --target-dir "$scratch")
for crate in package/*.crate; do tar -xzf "$crate"; done
patches=()
for crate in topseed-games topseed-agents; do
  patches+=(--config "patch.crates-io.$crate.path='$(realpath "$crate"-[0-9]*)'")
done
# With the same versions of the other crates, they need not be compiled again.
cp "$root/Cargo.lock" topseed-[0-9]*/
(cd topseed-[0-9]*/ && cargo update --quiet --workspace "${patches[@]}")
install --locked "${patches[@]}" --path topseed-[0-9]*/ --root from-crates
plays from-crates

for starter in bot python referee engine rust; do
  from-git/bin/topseed init "$starter" --starter "$starter" > /dev/null
  grep -q "$(git -C repository rev-parse HEAD)" "$starter/.github/workflows/topseed.yml"
done
actionlint ./*/.github/workflows/*.yml "$root"/.github/workflows/*.yml "$root"/examples/*.yml
mypy --strict --cache-dir mypy referee/referee.py referee/bots/bot.py

if (cd "$root" && cargo tree --locked -p topseed --no-default-features --edges normal) | grep -E 'resvg|plotters|cozy-chess|pyo3'; then
  echo "a gate in a test must not need these crates" >&2
  exit 1
fi
