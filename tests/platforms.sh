#!/usr/bin/env bash
# Lints the code as Windows and macOS compile it. Usage: tests/platforms.sh PREFIX, where PREFIX holds
# a Rust toolchain with the standard libraries of both.
set -euo pipefail

cd "$(dirname "$0")/.."
PATH=$(realpath "$1")/bin:$PATH
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/platforms
cargo clippy --locked --lib --bins --target x86_64-pc-windows-msvc --target aarch64-apple-darwin -- -D warnings
