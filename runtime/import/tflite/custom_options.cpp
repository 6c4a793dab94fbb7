#include "runtime/import/tflite/custom_options.h"

#include <flatbuffers/flexbuffers.h>

#include <cmath>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn::tflite {
namespace {

/// Empty for what is neither a number nor a list of them.
Reals numbers_in(const flexbuffers::Reference& value) {
  Reals numbers;
  const auto add = [&](const flexbuffers::Reference& item) {
    if (item.IsNumeric() || item.IsBool()) numbers.push_back(item.AsDouble());
  };
  const auto add_all = [&](const auto& list) {
    for (std::size_t index = 0; index < list.size(); ++index) add(list[index]);
  };
  add(value);
  if (value.IsUntypedVector()) add_all(value.AsVector());
  if (value.IsTypedVector()) add_all(value.AsTypedVector());
  if (value.IsFixedTypedVector()) add_all(value.AsFixedTypedVector());
  return numbers;
}

Error missing_option(const std::string& name) {
  return fail(ErrorCode::invalid_model, "the option \"{}\" is missing", name);
}

Result<std::int64_t> as_integer(const std::string& name, double value) {
  if (std::abs(value) < 0x1p31) return static_cast<std::int64_t>(value);
  return fail(ErrorCode::invalid_model, "the option \"{}\" cannot be {}", name, value);
}

}  // namespace

Result<CustomOptions> CustomOptions::parse(Bytes bytes) {
  // Entries can share their values, so the work grows with the square of the size.
  if (bytes.size() > limits::largest_custom_options) {
    return fail(ErrorCode::unsupported, "its options have {} bytes, and the limit is {}",
                bytes.size(), limits::largest_custom_options);
  }
  // The verifier does not check that a key ends, so a zero follows the copy. That is aligned, too.
  std::vector<std::uint8_t> copy(bytes.size() + 1);
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(copy.data()));
  if (!flexbuffers::VerifyBuffer(copy.data(), bytes.size())) {
    return fail(ErrorCode::invalid_model, "its options are missing or damaged");
  }
  const flexbuffers::Map map = flexbuffers::GetRoot(copy.data(), bytes.size()).AsMap();
  const flexbuffers::TypedVector keys = map.Keys();
  CustomOptions options;
  for (std::size_t index = 0; index < std::min(keys.size(), map.size()); ++index) {
    options.values_[keys[index].AsKey()] = numbers_in(map.Values()[index]);
  }
  return options;
}

Result<double> CustomOptions::real(const std::string& name, std::optional<double> fallback) const {
  const auto found = values_.find(name);
  if (found != values_.end() && found->second.size() == 1) return found->second.front();
  if (fallback) return *fallback;
  return missing_option(name);
}

Result<std::int64_t> CustomOptions::integer(const std::string& name,
                                            std::optional<double> fallback) const {
  return as_integer(name, QTIQNN_TRY(real(name, fallback)));
}

Result<Integers> CustomOptions::integers(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return missing_option(name);
  Integers list;
  for (const double value : found->second) list.push_back(QTIQNN_TRY(as_integer(name, value)));
  return list;
}

}  // namespace qtiqnn::tflite
