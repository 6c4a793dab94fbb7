#!/usr/bin/env bash
# Builds and runs the tests, and ends with their count. --all adds those on Qualcomm's libraries.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

if (($# > 1)) || [[ ${1---all} != --all ]]; then
  say "usage: ./run test [--all]"
  exit 2
fi
if (($# > 0)) && [[ $(uname --machine) != x86_64 ]]; then
  die "--all needs Qualcomm's emulator of the NPU, which is for x86-64 only. Run: ./run test"
fi
install_packages build media test servers
use_python test
selection=(-m 'not qairt')
if (($# > 0)); then
  selection=()
  install_qairt 2.47
  install_qairt 2.51
  # The release that onnxruntime-qnn 2.3.0 was built for. The other tests have a newer one.
  unpack_wheel "$cache/qairt/onnxruntime" onnxruntime==1.24.4
fi
fetch_clip || say "The tests that need vtest.avi cannot run."
configure -Dtests=true
compile all

reports=("$build/meson-logs/testlog.junit.xml" "$build/pytest.junit.xml")
rm -f "${reports[@]}"
status=0
cd "$root"
meson test -C "$build" --no-rebuild --print-errorlogs || status=1
pytest --quiet -rfEs --numprocesses 2 --dist worksteal --junitxml "${reports[1]}" "${selection[@]}" ||
  status=1
python3 scripts/count_tests.py "${reports[@]}" || status=1
exit "$status"
