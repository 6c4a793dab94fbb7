# shellcheck shell=bash disable=SC2154
# One build with AddressSanitizer and UBSan, for the fuzzers and for `.ci/sanitized-suite`. It comes
# after setup.sh, whose `configure` and `compile` then work on it.

build=$root/build-sanitized

configure_sanitized() {
  [[ ! -f $build/build.ninja ]] || return 0
  # The shared runtime lets a program that lacks it, such as gst-launch-1.0, preload it.
  local checks=(
    '-fsanitize=address,undefined' -shared-libsan
    # GObject and QNN's tables both call functions through pointers of another type.
    '-fno-sanitize=function,vptr' -fno-sanitize-recover=all
  )
  local compiling=(
    "${checks[@]}" -gline-tables-only -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS
    '-fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp'
    "-fsanitize-coverage-allowlist=$root/tests/fuzz/coverage.txt"
  )
  local linking=("${checks[@]}" "-Wl,-rpath,$(dirname "$(sanitizer_runtime)")")
  local cached
  cached=$(command -v ccache || true)
  CC="$cached clang-19" CXX="$cached clang++-19" configure -Dtests=true -Doptimization=1 -Db_lundef=false \
    -D{c,cpp}_args="${compiling[*]}" -D{c,cpp}_link_args="${linking[*]}"
}

sanitizer_runtime() { clang-19 "-print-file-name=libclang_rt.asan-$(uname --machine).so"; }
