#pragma once

#include <qtiqnn/result.h>

#include <map>
#include <string>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// Settles each parameter's values as it is declared: those of the command line, else those of the
/// first file that sets it, else its default. Names are in lower case.
class ParameterValues {
 public:
  explicit ParameterValues(const std::vector<GivenValue>& given);

  Status set(const std::string& name, std::string value, const SourceLine& line);

  /// `parameter` comes with its default. The first declaration of a name is the one that counts.
  void declare(ScriptParameter parameter);

  /// The pointer holds until the next declaration.
  Result<const ScriptParameter*> find(const std::string& name) const;

  /// Hands over the parameters, and what was wrong with the values. A value that no parameter took
  /// is wrong only if the script is otherwise sound, since a mistake may have hidden a declaration.
  void finish(Script& script) &&;

 private:
  struct Supply {
    std::vector<std::string> values;
    /// With no file, for the command line.
    SourceLine line;
  };

  std::vector<std::string_view> names() const;

  std::map<std::string, Supply> supplies_;
  std::vector<ScriptParameter> declared_;
  std::map<std::string, std::size_t> indices_;
  std::vector<Mistake> complaints_;
};

}  // namespace qtiqnn
