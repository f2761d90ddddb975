#!/usr/bin/env bash
# Lints the Rust code and its docs, and then the code as Windows and macOS compile it.
# Usage: tests/clippy.sh PREFIX, where PREFIX holds a Rust toolchain with the standard libraries of both.
set -euo pipefail

others=$(realpath "$1")
cd "$(dirname "$0")/.."
cargo clippy --locked --workspace --all-targets -- -D warnings
cargo clippy --locked -p topseed --no-default-features -- -D warnings
cargo clippy --locked --manifest-path benches/peers/Cargo.toml --all-targets -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps --lib

PATH=$others/bin:$PATH
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/platforms
cargo clippy --locked --lib --bins --target x86_64-pc-windows-msvc --target aarch64-apple-darwin -- -D warnings
