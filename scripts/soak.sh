#!/usr/bin/env bash
# Runs the soak at full length. ./run test has a short form of it.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

usage() {
  say "usage: ./run soak [--frames N] [--cycles N], with at least 20000 frames and 20 cycles"
  exit 2
}

export QTIQNN_SOAK_FRAMES=1000000 QTIQNN_SOAK_CYCLES=1000
while (($# > 0)); do
  [[ ${2-} =~ ^[1-9][0-9]{0,8}$ ]] || usage
  case $1 in
    --frames) QTIQNN_SOAK_FRAMES=$2 ;;
    --cycles) QTIQNN_SOAK_CYCLES=$2 ;;
    *) usage ;;
  esac
  shift 2
done
((QTIQNN_SOAK_FRAMES >= 20000 && QTIQNN_SOAK_CYCLES >= 20)) || usage

install_packages build test
configure -Dtests=true
compile gst/libgstqtiqnn.so tests/soak/soak-test
exec meson test -C "$build" --no-rebuild --verbose --timeout-multiplier 0 --suite soak \
  '--test-args=--gtest_filter=Soak.*'
