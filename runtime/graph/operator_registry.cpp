#include "runtime/graph/operator_registry.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/graph/op_package_state.h"
#include "runtime/graph/operator_list.h"
#include "runtime/graph/operators/custom.h"

namespace qtiqnn {
namespace {

using Names = std::vector<std::string_view>;

constexpr std::string_view separator = ", ";

Names split(std::string_view list) {
  Names names;
  for (std::size_t end = 0; (end = list.find(separator)) != std::string_view::npos;) {
    names.push_back(list.substr(0, end));
    list.remove_prefix(end + separator.size());
  }
  names.push_back(list);
  return names;
}

std::string join(const Names& names) {
  std::string list;
  for (const std::string_view name : names) list.append(list.empty() ? "" : separator).append(name);
  return list;
}

template <typename Enum>
Names choices(Enum tag) {
  return split(names_of(tag));
}

Names choices(DataType /*tag*/) {
  Names names;
  for (DataType type{}; size_of(type) != 0; type = DataType{static_cast<int>(names.size())}) {
    names.push_back(to_string(type));
  }
  return names;
}

/// What a parameter had to be, or nothing if it was read.
using Expected = std::optional<std::string>;

template <typename T>
Expected read_exactly(const Parameter& given, T& field, const char* expected) {
  const T* value = std::get_if<T>(&given);
  if (value == nullptr) return expected;
  field = *value;
  return {};
}

Expected read(const Parameter& given, bool& field) {
  return read_exactly(given, field, "true or false");
}

Expected read(const Parameter& given, std::int64_t& field) {
  return read_exactly(given, field, "an integer");
}

Expected read(const Parameter& given, Integers& field) {
  return read_exactly(given, field, "a list of integers");
}

Expected read(const Parameter& given, Reals& field) {
  const auto* integers = std::get_if<Integers>(&given);
  return read_exactly(integers != nullptr ? Reals(integers->begin(), integers->end()) : given,
                      field, "a list of numbers");
}

Expected read(const Parameter& given, double& field) {
  const auto* integer = std::get_if<std::int64_t>(&given);
  return read_exactly(integer != nullptr ? static_cast<double>(*integer) : given, field,
                      "a number");
}

template <typename T, std::size_t size>
Expected read(const Parameter& given, std::array<T, size>& field) {
  const auto take = [&](const auto* list) {
    if (list == nullptr || list->size() != size) return false;
    std::copy(list->begin(), list->end(), field.begin());
    return true;
  };
  constexpr bool real = std::is_floating_point_v<T>;
  if (take(std::get_if<Integers>(&given)) || (real && take(std::get_if<Reals>(&given)))) return {};
  return fmt::format("a list of {} {}", size, real ? "numbers" : "integers");
}

Expected read_choice(const Parameter& given, const Names& names, int& index) {
  const auto* name = std::get_if<std::string>(&given);
  if (name == nullptr) return "one of " + join(names);
  const auto found = std::ranges::find(names, *name);
  if (found == names.end()) return fmt::format("one of {}, not \"{}\"", join(names), *name);
  index = static_cast<int>(found - names.begin());
  return {};
}

template <typename Enum>
  requires std::is_enum_v<Enum>
Expected read(const Parameter& given, Enum& field) {
  int index = 0;
  Expected expected = read_choice(given, choices(field), index);
  field = static_cast<Enum>(index);
  return expected;
}

/// Visits an operator's fields to set those that are given.
class FieldReader {
 public:
  FieldReader(std::string_view type, const Parameters& given) : type_(type), given_(given) {}

  template <typename T>
  void operator()(std::string_view name, T& field) {
    if (const Parameter* value = look_up(name)) note(name, read(*value, field));
  }

  Status finish() const {
    for (const auto& [name, value] : given_) {
      if (std::ranges::find(known_, name) != known_.end()) continue;
      return fail(ErrorCode::invalid_argument, "{} has no parameter \"{}\"; it has {}", type_, name,
                  known_.empty() ? "none" : join(known_));
    }
    return status_;
  }

 private:
  const Parameter* look_up(std::string_view name) {
    known_.push_back(name);
    const auto found = given_.find(name);
    return found == given_.end() ? nullptr : &found->second;
  }

  void note(std::string_view name, const Expected& expected) {
    if (!expected || !status_) return;
    status_ = fail(ErrorCode::invalid_argument, "parameter \"{}\" of {} must be {}", name, type_,
                   *expected);
  }

  std::string_view type_;
  const Parameters& given_;
  Names known_;
  Status status_;
};

struct FieldWriter {
  Parameters parameters;

  template <typename T>
  void operator()(const char* name, const T& field) {
    if constexpr (std::is_enum_v<T>) {
      parameters[name] = std::string(choices(field)[static_cast<std::size_t>(field)]);
    } else {
      parameters[name] = field;
    }
  }

  template <typename T, std::size_t size>
  void operator()(const char* name, const std::array<T, size>& field) {
    parameters[name] = std::vector<T>(field.begin(), field.end());
  }
};

struct Entry {
  std::string_view name;
  Operator (*make)(FieldReader&);
  void (*describe)(const Operator&, FieldWriter&);
};

template <typename Op>
Operator make(FieldReader& reader) {
  Op op;
  op.fields(reader);
  return op;
}

template <typename Op>
void describe(const Operator& op, FieldWriter& writer) {
  Op(*op.as<Op>()).fields(writer);
}

template <typename... Ops>
constexpr auto entries_of(OperatorList<Ops...> /*list*/) {
  return std::array{Entry{Ops::name, make<Ops>, describe<Ops>}...};
}

constexpr auto entries = entries_of(AllOperators{});

const Entry* find_entry(std::string_view type) {
  const auto* const found = std::ranges::find(entries, type, &Entry::name);
  return found == entries.end() ? nullptr : found;
}

}  // namespace

std::vector<std::string_view> operator_names() {
  Names names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

std::span<const std::string_view> sparse_operator_names() {
  static constexpr std::string_view names[] = {"CreateSparse", "GetSparseIndices",
                                               "GetSparseValues", "SparseToDense"};
  return names;
}

Result<Operator> make_operator(std::string_view type, const Parameters& parameters,
                               std::span<const OpPackage> packages) {
  if (type.find('.') != std::string_view::npos) {
    if (const qtiqnn_op* definition = find_custom_operator(packages, type)) {
      return Operator(ops::Custom{definition, parameters});
    }
    return fail(ErrorCode::unsupported, "no op package has the operator {}; name the one that does",
                type);
  }
  const Entry* entry = find_entry(type);
  if (entry == nullptr) {
    if (std::ranges::count(sparse_operator_names(), type) > 0) {
      return fail(ErrorCode::unsupported,
                  "{} is not supported, since there are no sparse tensors; use dense ones, with "
                  "NonZero, GatherNd and ScatterNd",
                  type);
    }
    return fail(ErrorCode::invalid_argument, "there is no operator \"{}\"; there are {}", type,
                join(operator_names()));
  }
  FieldReader reader(type, parameters);
  Operator op = entry->make(reader);
  QTIQNN_TRY(reader.finish());
  return op;
}

std::string type_of(const Operator& op) {
  const auto* custom = op.as<ops::Custom>();
  return custom != nullptr ? custom->type() : std::string(op.name());
}

Parameters parameters_of(const Operator& op) {
  if (const auto* custom = op.as<ops::Custom>()) return custom->parameters;
  FieldWriter writer;
  if (const Entry* entry = find_entry(op.name())) entry->describe(op, writer);
  return std::move(writer.parameters);
}

}  // namespace qtiqnn
