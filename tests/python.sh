#!/usr/bin/env bash
# Builds the Python package's wheel, installs it outside the checkout, and tests it there with the
# real OpenSpiel, PettingZoo and Gymnasium. Then it runs the ```python blocks of the docs.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python3 -m venv venv
PATH=$scratch/venv/bin:$PATH
install() { pip install --quiet --disable-pip-version-check --no-compile "$@"; }
install --requirement "$root/python/tests/requirements.txt"

# Unoptimised, topseed compiles in half a minute, and most of its dependencies are those of the tests.
(cd "$root/python" && maturin build --quiet --locked --out "$scratch" --config profile.dev.package.topseed.opt-level=0)
install topseed-*-abi3-*.whl

(cd "$root/python" && ruff check --no-cache . && ruff format --no-cache --check . && mypy --cache-dir "$scratch/mypy" topseed)

cp -r "$root/python/tests" tests
pytest --quiet --numprocesses 2 tests

for page in "$root/README.md" "$root/docs/python.md"; do
  folder=$(mktemp -d -p "$scratch")
  awk '/^```/ { inside = ($0 == "```python"); next } inside' "$page" > "$folder/examples.py"
  test -s "$folder/examples.py"
  (cd "$folder" && python examples.py > /dev/null)
  echo "ok: the Python examples of ${page#"$root"/}"
done
