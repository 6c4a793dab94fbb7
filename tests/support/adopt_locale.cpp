// Preloaded, this makes any program an application that takes up the user's locale, in C and in
// C++. It says on standard error how that locale writes a number, as proof that it did.

#include <cstdio>
#include <locale>

namespace {

[[gnu::constructor]] void adopt_locale() {
  std::locale::global(std::locale(""));
  std::fprintf(stderr, "the locale writes %.1f\n", 0.5);
}

}  // namespace
