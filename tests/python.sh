#!/usr/bin/env bash
# Installs the Python package's wheel outside the checkout, and tests it there with the real OpenSpiel,
# PettingZoo and Gymnasium. Then it runs the ```python blocks of the docs, and the starter.
# Usage: tests/python.sh [WHEEL]. Without a wheel, it builds an unoptimised one.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
wheel=${1:+$(realpath "$1")}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
# Every worker would compile the libraries again.
unset PYTHONDONTWRITEBYTECODE

python3 -m venv venv
PATH=$scratch/venv/bin:$PATH
install() { pip install --quiet --disable-pip-version-check --no-compile "$@"; }
install --requirement "$root/python/tests/requirements.txt"

if [ -z "$wheel" ]; then
  (cd "$root/python" && maturin build --quiet --locked --out "$scratch" --config profile.dev.package.topseed.opt-level=0)
  wheel=$(realpath topseed-*-abi3-*.whl)
fi
install "$wheel"

(cd "$root/python" && ruff check --no-cache . && ruff format --no-cache --check . && mypy --cache-dir "$scratch/mypy" topseed)

cp -r "$root/python/tests" tests
pytest --quiet --numprocesses 2 tests

# The last release's examples must work too, where the clone has its history.
pages=("$root/README.md" "$root"/docs/python*.md)
if git -C "$root" cat-file -e f575e69 2> /dev/null; then
  mkdir released
  git -C "$root" archive f575e69 README.md docs/python.md | tar -x -C released
  pages+=(released/README.md released/docs/python.md)
fi
for page in "${pages[@]}"; do
  folder=$(mktemp -d -p "$scratch")
  awk '/^```/ { inside = ($0 == "```python"); next } inside' "$page" > "$folder/examples.py"
  test -s "$folder/examples.py"
  (cd "$folder" && python examples.py > /dev/null)
  echo "ok: the Python examples of ${page#"$root"/}"
done

topseed init starter --starter python 2> /dev/null
(cd starter && mypy --strict --cache-dir "$scratch/mypy-starter" agent.py rank.py && python rank.py > /dev/null)
"$root/tests/versions.sh" "$(command -v topseed)" python
echo "ok: the Python starter"
