#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace qtiqnn {

using Integers = std::vector<std::int64_t>;
using Reals = std::vector<double>;

/// One parameter of an operator. A choice such as an activation's `kind` is given by its name.
class Parameter : public std::variant<bool, std::int64_t, double, std::string, Integers, Reals> {
 public:
  using variant::variant;

  Parameter() = default;
  // With libstdc++ 12, this variant's own copy constructor crashes if it runs out of memory.
  Parameter(const Parameter& other)
      : variant(std::visit([](const auto& value) { return variant(value); },
                           static_cast<const variant&>(other))) {}
  Parameter(Parameter&&) = default;
  Parameter& operator=(const Parameter&) = default;
  Parameter& operator=(Parameter&&) = default;
  ~Parameter() = default;
};

/// Parameters by name. Those left out take their defaults.
using Parameters = std::map<std::string, Parameter, std::less<>>;

}  // namespace qtiqnn
