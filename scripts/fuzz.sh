#!/usr/bin/env bash
# Builds the fuzzers with Clang's libFuzzer and sanitizers, and runs them. docs/testing.md has more.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck source=scripts/sanitized_build.sh
source "$root/scripts/sanitized_build.sh"

install_packages build test fuzz
use_python test
configure_sanitized
compile tests/fuzz/fuzzer tests/fuzz/fuzz-binary-seeds
cd "$root"
# The generators may have changed.
rm -rf "$cache/fuzz/seeds"
exec python -m tests.fuzz.campaign --build "$build" --folder "$cache/fuzz" "$@"
