// Gives files to a fuzz target, with no fuzzer and any compiler: fuzz-replay TARGET FILE...
// It prints a line for each, which says whether it came all the way or was refused.

#include <fmt/format.h>

#include <cstdio>

#include "runtime/base/read_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/results.h"

int main(int argc, char** argv) {
  using namespace qtiqnn;
  if (argc < 3) {
    fmt::print(stderr, "usage: {} TARGET FILE...\n", argv[0]);
    return 2;
  }
  const fuzz::Target& target = fuzz::target_named(argv[1]);
  for (const char* path : std::span(argv + 2, argv + argc)) {
    // So that the last line names a file that crashes.
    fmt::print("{} ", path);
    std::fflush(stdout);
    const int before = fuzz::completions();
    target.run(as_text(test::must(read_file(path)).bytes()));
    fmt::print("{}\n", fuzz::completions() > before ? "completed" : "refused");
  }
}
