#pragma once

#include <qtiqnn/tensor.h>

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace qtiqnn {

using Json = nlohmann::ordered_json;

inline constexpr const char* erase_terminal_line = "\r\x1b[K";

/// The number as it was typed, without the digits that widening it would add.
double as_typed(float number);

Json json_of(const TensorInfo& tensor);

/// On standard output. Bytes that are not UTF-8 are replaced.
void print_json(const Json& json);

/// A row of a two-column report, on standard output.
void print_field(std::string_view label, std::string_view value);

/// Text from a file, on one line, with nothing that a terminal would act on.
std::string printable(std::string_view text);

/// As in "35.9 MB".
std::string readable_size(std::uint64_t bytes);

}  // namespace qtiqnn
