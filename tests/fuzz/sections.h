#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The container of docs/qctx.md, taken apart and put together with no regard for its checksums.
namespace qtiqnn::fuzz {

struct LooseSection {
  std::string tag;
  std::uint32_t graph = 0;
  std::string content;
};

/// Those that lie within the file.
std::vector<LooseSection> sections_of(std::string_view file);

/// A sound file that starts as `like` does.
std::string container_of(std::string_view like, const std::vector<LooseSection>& sections);

/// The same bytes but for the checksums, which are made right.
std::string with_checksums(std::string_view file);

}  // namespace qtiqnn::fuzz
