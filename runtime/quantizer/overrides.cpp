#include "runtime/quantizer/overrides.h"

#include <algorithm>
#include <array>

#include "runtime/base/errors.h"
#include "runtime/base/internals.h"
#include "runtime/base/json_text.h"
#include "runtime/base/nearest_name.h"
#include "runtime/graph/graph_copy.h"
#include "runtime/graph/graph_source.h"
#include "runtime/quantizer/topology.h"

namespace qtiqnn::quantizer {
namespace {

using nlohmann::json;

Error wrong(std::string message) {
  return {ErrorCode::invalid_argument, std::move(message)};
}

constexpr std::array<std::string_view, 2> group_keys{"activation_encodings", "param_encodings"};
constexpr std::array<std::string_view, 7> encoding_keys{
    "bitwidth", "dtype", "is_symmetric", "scale", "offset", "min", "max"};

/// What an object has under these keys, in any letter case. AIMET writes others too, so only one
/// that looks like a slip is a mistake.
Result<json> known_part(const json& object, std::span<const std::string_view> keys,
                        const JsonText& file, const std::string& section) {
  json known = json::object();
  for (const auto& [key, value] : object.get_ref<const json::object_t&>()) {
    const std::optional<std::string_view> meant = nearest_name(key, keys);
    if (!meant) continue;
    const int line = file.line_of(section, key);
    if (!is_same_word(key, *meant))
      return wrong(
          fmt::format("line {}: there is no key \"{}\"; {}", line, key, suggestion_for(key, keys)));
    if (!known.emplace(std::string(*meant), value).second)
      return wrong(fmt::format("line {}: {} is set twice", line, *meant));
  }
  return known;
}

bool says(const json& value, std::string_view word) {
  return value.is_string() && is_same_word(value.get_ref<const std::string&>(), word);
}

Result<std::optional<double>> number_in(const json& entry, const char* key) {
  if (!entry.contains(key)) return std::optional<double>();
  if (entry[key].is_string()) return wrong(fmt::format("{} must be a number, with no quotes", key));
  if (!entry[key].is_number() || !std::isfinite(entry[key].get<float>()))
    return wrong(fmt::format("{} must be a number that float32 can hold", key));
  return std::optional(entry[key].get<double>());
}

Result<int> bits_in(const json& entry, bool is_parameter) {
  const json type = entry.value("dtype", json("int"));
  if (says(type, "float")) return float_bits;
  if (!says(type, "int")) return wrong(R"(dtype must be "int" or "float")");
  const double bits = QTIQNN_TRY(number_in(entry, "bitwidth")).value_or(0);
  if (bits == 8 || bits == 16 || (is_parameter && (bits == 4 || bits == widest_bias_bits)))
    return static_cast<int>(bits);
  return wrong(is_parameter ? "bitwidth must be 4, 8, 16 or 32" : "bitwidth must be 8 or 16");
}

Result<std::optional<bool>> symmetry_in(const json& entry) {
  if (!entry.contains("is_symmetric")) return std::optional<bool>();
  const json& value = entry["is_symmetric"];
  if (value == true || says(value, "true")) return std::optional(true);
  if (value == false || says(value, "false")) return std::optional(false);
  return wrong(R"(is_symmetric must be "True" or "False")");
}

Result<std::optional<Encoding>> encoding_in(const json& entry, int bits, bool symmetric) {
  const std::optional<double> scale = QTIQNN_TRY(number_in(entry, "scale"));
  const std::optional<double> offset = QTIQNN_TRY(number_in(entry, "offset"));
  const std::optional<double> low = QTIQNN_TRY(number_in(entry, "min"));
  const std::optional<double> high = QTIQNN_TRY(number_in(entry, "max"));
  if (scale && offset) {
    Encoding encoding{bits, static_cast<float>(*scale)};
    if (encoding.scale <= 0 || *offset > 0 || -*offset > encoding.last_step())
      return wrong(
          fmt::format("scale must be above 0, and offset from -{} to 0", encoding.last_step()));
    // Some tools give the offset of symmetric steps as that of a signed type.
    encoding.zero_point = symmetric && *offset == 0 && low.value_or(-1) < 0
                              ? encoding.middle_step()
                              : static_cast<std::int32_t>(std::lround(-*offset));
    return std::optional(encoding);
  }
  if (low && high && *low <= *high) {
    Range range;
    range.include({static_cast<float>(*low), static_cast<float>(*high)});
    return std::optional(Encoding::covering(range, bits, symmetric));
  }
  if (!scale && !offset && !low && !high) return std::optional<Encoding>();
  return wrong("it needs a scale and an offset, or a min that is not above a max, or none of them");
}

bool is_list_of_encodings(const json& list, bool is_parameter) {
  return list.is_array() && !list.empty() && (list.size() == 1 || is_parameter) &&
         std::all_of(list.begin(), list.end(), std::mem_fn(&json::is_object));
}

Result<Override> parse_override(const std::vector<json>& entries, bool is_parameter) {
  Override result{.bits = QTIQNN_TRY(bits_in(entries[0], is_parameter)),
                  .symmetric = QTIQNN_TRY(symmetry_in(entries[0]))};
  if (result.bits >= widest_bias_bits) return result;
  for (const json& entry : entries) {
    const std::optional<Encoding> encoding =
        QTIQNN_TRY(encoding_in(entry, result.bits, result.symmetric.value_or(false)));
    if (encoding) result.encodings.push_back(*encoding);
  }
  return result;
}

Result<std::map<std::string, Override>> parse_group(const JsonText& file, const std::string& key,
                                                    const json& group, bool is_parameter) {
  if (!group.is_object()) return wrong(key + " must be an object whose keys are tensors' names");
  std::map<std::string, Override> overrides;
  for (const auto& [name, list] : group.get_ref<const json::object_t&>()) {
    const std::string subject =
        fmt::format("line {}: {} \"{}\"", file.line_of(key, name), key, name);
    if (!is_list_of_encodings(list, is_parameter))
      return about(
          subject,
          wrong("it must be a list of one encoding, or for weights of one for each channel"));
    std::vector<json> entries;
    for (const json& entry : list) {
      json known = QTIQNN_TRY(known_part(entry, encoding_keys, file, name));
      entries.push_back(std::move(known));
    }
    overrides[name] = QTIQNN_TRY(about(subject, parse_override(entries, is_parameter)));
  }
  return overrides;
}

const GraphForm& form_of(const Model& model) {
  return Internals::state(model)->form;
}

bool only_reorders(const Node& node) {
  return is_any_of<ops::Transpose, ops::Reshape>(node);
}

/// An input, an output or a layer's result, from before any change of its layout.
std::optional<TensorId> find_activation(const GraphForm& graph, const std::string& name) {
  std::optional<TensorId> found;
  for (const Node& node : graph.nodes()) {
    if (node.name == name) found = node.outputs[0];
  }
  for (const GraphOutput& output : graph.outputs()) {
    if (output.name == name) found = output.tensor;
  }
  for (const TensorId id : graph.inputs()) {
    if (graph.info(id).name == name) found = id;
  }
  while (found && graph.producer(*found) != nullptr && only_reorders(*graph.producer(*found)))
    found = graph.producer(*found)->inputs[0];
  return found;
}

/// An input of a layer, in terms that hold for every import of a model.
struct Operand {
  std::string layer;
  std::size_t slot = weights_slot;
};

std::optional<TensorId> find_constant(const GraphForm& graph, const Operand& operand) {
  for (const Node& node : graph.nodes()) {
    if (node.name != operand.layer || operand.slot >= node.inputs.size()) continue;
    if (graph.constant(node.inputs[operand.slot])) return node.inputs[operand.slot];
  }
  return {};
}

std::vector<Operand> readers_of(const GraphForm& graph, TensorId constant) {
  std::vector<TensorId> forms{constant};
  std::vector<Operand> readers;
  for (const Node& node : graph.nodes()) {
    for (std::size_t slot = 0; slot < node.inputs.size(); ++slot) {
      if (std::ranges::count(forms, node.inputs[slot]) == 0) continue;
      if (only_reorders(node)) {
        forms.push_back(node.outputs[0]);
      } else {
        readers.push_back({node.name, slot});
      }
    }
  }
  return readers;
}

Result<std::map<std::string, std::vector<Operand>>> find_operands(const GraphForm& graph,
                                                                  const Overrides& overrides,
                                                                  const Reimport& reimport) {
  std::map<std::string, std::vector<Operand>> operands;
  std::vector<std::string> of_file;
  for (const auto& [name, choice] : overrides.parameters) {
    if (find_constant(graph, {name})) {
      operands[name] = {{name}};
    } else {
      of_file.push_back(name);
    }
  }
  if (of_file.empty()) return operands;
  const Model unfolded = QTIQNN_TRY(about("param_encodings", reimport({}, of_file)));
  for (const UpdatableTensor& named : form_of(unfolded).updatables())
    operands[named.name] = readers_of(form_of(unfolded), named.tensor);
  return operands;
}

}  // namespace

Result<Overrides> parse_overrides(std::string_view text) {
  const JsonText file = QTIQNN_TRY(JsonText::parse(text, ErrorCode::invalid_argument));
  const json& root = file.root();
  if (!root.is_object() || QTIQNN_TRY(known_part(root, group_keys, file, "")).empty())
    return wrong("it has neither activation_encodings nor param_encodings");
  Overrides overrides;
  for (const auto& [key, group] : root.get_ref<const json::object_t&>()) {
    if (is_same_word(key, "activation_encodings"))
      overrides.activations = QTIQNN_TRY(parse_group(file, key, group, false));
    if (is_same_word(key, "param_encodings"))
      overrides.parameters = QTIQNN_TRY(parse_group(file, key, group, true));
  }
  return overrides;
}

Result<OverriddenGraph> locate_overrides(const Model& model, const Overrides& overrides,
                                         const Reimport& reimport,
                                         std::vector<std::string>& notes) {
  std::vector<std::string> of_file;
  for (const auto& [name, choice] : overrides.activations) {
    if (!find_activation(form_of(model), name)) of_file.push_back(name);
  }
  const Model exposed =
      QTIQNN_TRY(about("activation_encodings", of_file.empty() ? model : reimport(of_file, {})));
  // A copy numbers its tensors in a set order, so further copies keep these ids.
  const GraphForm graph = QTIQNN_TRY(copy_graph(form_of(exposed), {}));

  OverridesById located;
  const auto apply = [&](const std::string& name, std::optional<TensorId> id,
                         const Override& choice) {
    if (id) {
      located[*id] = choice;
    } else {
      notes.push_back(
          fmt::format("The override of \"{}\" has no effect: it is folded away.", name));
    }
  };
  for (const auto& [name, choice] : overrides.activations)
    apply(name, find_activation(graph, name), choice);
  for (const auto& [name, operands] : QTIQNN_TRY(find_operands(graph, overrides, reimport))) {
    for (const Operand& operand : operands)
      apply(name, find_constant(graph, operand), overrides.parameters.at(name));
  }

  std::vector<GraphOutput> outputs = graph.outputs();
  outputs.resize(form_of(model).outputs().size());
  GraphForm trimmed = QTIQNN_TRY(copy_graph(graph, {.outputs = outputs}));
  return OverriddenGraph{std::move(trimmed), std::move(located)};
}

}  // namespace qtiqnn::quantizer
