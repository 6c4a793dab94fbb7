#pragma once

#include <qtiqnn/backend.h>

#include <cstdint>
#include <random>
#include <span>
#include <string_view>
#include <vector>

namespace qtiqnn::fuzz {

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

const Backend& cpu_backend();

/// The choices that an input leaves open. They follow from it, so a finding can be replayed.
class Trial {
 public:
  explicit Trial(std::string_view input);

  bool one_in(unsigned count) { return random_() % count == 0; }

  /// One thread, with any of this machine's instruction sets and either precision.
  ContextOptions context_options();

  /// With small numbers, or with any bits at all: infinities, NaNs and wild indices.
  void fill(const Tensor& tensor);

  /// Each graph once.
  void execute(const Context& context);

  /// The way to an NPU, as far as it is ours: quantising at times, and translating.
  void translate(Model model);

 private:
  std::minstd_rand random_;
};

}  // namespace qtiqnn::fuzz
