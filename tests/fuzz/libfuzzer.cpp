// What libFuzzer calls: fuzzer --target=NAME [its own options and folders].

#include <malloc.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <span>
#include <tuple>

#include "tests/fuzz/mutator.h"
#include "tests/fuzz/targets.h"

namespace {

using namespace qtiqnn::fuzz;

// Within the product's limits, a few bytes can ask for gigabytes and for hours. Such a request
// fails here as it would on a small machine, which tests those paths too and keeps the runs short.
constexpr std::size_t largest_tensor_memory = std::size_t{1} << 20;
constexpr std::size_t largest_container = std::size_t{80} << 20;

// libFuzzer's own limit is on the wall clock, which says little on a busy machine.
constexpr int most_cpu_seconds = 60;

const Target* target = nullptr;

void report_hang(int /*signal*/) {
  constexpr std::string_view message = "ERROR: the input takes too much CPU time\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}

void limit_cpu_time(int seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void* operator new(std::size_t size) {
  void* memory = size <= largest_container ? std::malloc(size) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return size <= largest_container ? std::malloc(size) : nullptr;
}

void operator delete(void* memory) noexcept {
  std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

/// Under AddressSanitizer, all of `AlignedMemory` comes from here.
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = size <= largest_tensor_memory ? memalign(alignment, size) : nullptr;
  return *memory != nullptr ? 0 : ENOMEM;
}

/// Clang puts libstdc++ before the sanitizer for libFuzzer. That matters only to `operator new`.
const char* __asan_default_options() {
  return "verify_asan_link_order=0";
}

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  constexpr std::string_view option = "--target=";
  std::string_view name;
  for (const std::string_view argument : std::span(*argv, *argc)) {
    if (argument.starts_with(option)) name = argument.substr(option.size());
  }
  target = &target_named(name);
  std::signal(SIGPROF, report_hang);
  return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  limit_cpu_time(most_cpu_seconds);
  target->run({data, size});
  limit_cpu_time(0);
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  if (target->syntax == Syntax::bytes) return LLVMFuzzerMutate(data, size, most);
  Mutator mutator(seed, [&](std::string bytes) {
    constexpr std::size_t growth = 16;
    const std::size_t used = bytes.size();
    bytes.resize(used + growth);
    bytes.resize(
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), used, bytes.size()));
    return bytes;
  });
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string mutated = target->syntax == Syntax::protobuf ? mutator.mutate_message(input)
                                                                 : mutator.mutate_container(input);
  if (mutated.size() > most) return size;
  std::ranges::copy(mutated, data);
  return mutated.size();
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
