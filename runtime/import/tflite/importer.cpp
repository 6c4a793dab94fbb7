#include "runtime/import/tflite/importer.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/import/input_shapes.h"
#include "runtime/import/padding.h"
#include "runtime/import/tflite/operator_names.h"
#include "runtime/import/tflite/rules.h"
#include "runtime/import/tflite/signature.h"
#include "runtime/import/tflite/tensor_decoder.h"

namespace qtiqnn::tflite {
namespace {

using Operators = std::vector<const OperatorRecord*>;

std::vector<Rules> rule_tables() {
  return {layer_rules(),     arithmetic_rules(), movement_rules(), indexing_rules(),
          recurrent_rules(), detection_rules(),  mediapipe_rules()};
}

/// Null if there is none.
const Rule* find_rule(std::string_view type) {
  for (const Rules rules : rule_tables()) {
    const auto found = std::ranges::find(rules, type, &Rule::type);
    if (found != rules.end()) return &*found;
  }
  return nullptr;
}

/// The emitter checks each operator that a padded value meets, but cannot see a rule that takes the
/// largest size for the true one.
bool takes_padded_inputs(std::string_view type) {
  constexpr std::string_view movements[] = {"CONCATENATION", "EXPAND_DIMS", "GATHER",   "GATHER_ND",
                                            "RESHAPE",       "SQUEEZE",     "TRANSPOSE"};
  return std::ranges::count(movements, type) > 0 ||
         std::ranges::count(arithmetic_rules(), type, &Rule::type) > 0;
}

Outputs apply(const Rule& rule, Call& call) {
  if (std::ranges::any_of(call.inputs(), &Value::is_padded) && !takes_padded_inputs(rule.type)) {
    return padding_error();
  }
  for (std::size_t index = 0; index < rule.required_inputs; ++index) {
    if (!call.has_input(index)) return fail(ErrorCode::invalid_model, "input {} is missing", index);
  }
  for (std::size_t index = rule.most_inputs; index < call.input_count(); ++index) {
    if (call.has_input(index))
      return fail(ErrorCode::unsupported, "input {} is not supported", index);
  }
  const auto* lower_to_one = std::get_if<0>(&rule.lower);
  if (!lower_to_one) return std::get<1>(rule.lower)(call);
  const Value result = QTIQNN_TRY((*lower_to_one)(call));
  return Values{result};
}

/// Those that `outputs` depend on, in the order in which they run.
Operators needed_operators(const Subgraph& graph, const Integers& outputs) {
  std::set<std::int64_t> tensors(outputs.begin(), outputs.end());
  const auto is_needed = [&](std::int64_t tensor) { return tensors.contains(tensor); };
  Operators needed;
  for (std::size_t index = graph.operators.size(); index-- > 0;) {
    const OperatorRecord& op = graph.operators[index];
    if (std::ranges::none_of(op.outputs, is_needed)) continue;
    needed.push_back(&op);
    tensors.insert(op.inputs.begin(), op.inputs.end());
  }
  std::ranges::reverse(needed);
  return needed;
}

Status check_operators(const ModelRecord& model, Operators pending) {
  std::set<std::string_view> missing;
  std::set<std::size_t> called;
  while (!pending.empty()) {
    const OperatorRecord& op = *pending.back();
    pending.pop_back();
    if (!op.decomposition) {
      if (!find_rule(op.type)) missing.insert(op.type);
    } else if (called.insert(*op.decomposition).second) {
      const Subgraph& body = model.subgraphs[*op.decomposition];
      std::ranges::copy(needed_operators(body, body.outputs), std::back_inserter(pending));
    }
  }
  if (missing.empty()) return {};
  return fail(ErrorCode::unsupported,
              "the model needs operators that are not supported: {}; convert it without them",
              fmt::join(missing, ", "));
}

Result<std::size_t> find_subgraph(const ModelRecord& model, const std::string& name) {
  std::vector<std::string_view> names;
  for (const std::size_t index : model.entry_points) {
    if (name.empty() || name == model.subgraphs[index].name) return index;
    names.emplace_back(model.subgraphs[index].name);
  }
  return fail(ErrorCode::not_found, R"(it has no graph "{}", only "{}")", name,
              fmt::join(names, R"(", ")"));
}

Result<Integers> find_outputs(const Subgraph& graph, const std::vector<std::string>& names) {
  if (names.empty()) return graph.outputs;
  Integers outputs;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(graph.tensors, name, &TensorRecord::name);
    if (found == graph.tensors.end()) {
      return fail(ErrorCode::not_found, "there is no tensor \"{}\" to make an output of", name);
    }
    outputs.push_back(found - graph.tensors.begin());
  }
  return outputs;
}

DataType computed_type(DataType type) {
  return type == DataType::float16 ? DataType::float32 : type;
}

Term real_value(Emitter& emitter, const Value& stored, const TensorInfo& declared) {
  if (!declared.quantization) return stored;
  if (stored.type != DataType::int64) return emitter.dequantize(stored, *declared.quantization);
  // The bias of a layer with 16-bit activations, which is too wide for Dequantize.
  const std::vector<float>& scales = declared.quantization->scales;
  return emitter.multiply(emitter.cast(stored, DataType::float32),
                          real_constant({std::ssize(scales)}, {scales.begin(), scales.end()}));
}

Term stored_value(Emitter& emitter, const Value& real, const TensorInfo& declared) {
  if (declared.quantization) return emitter.quantize(real, declared.type, *declared.quantization);
  const DataType type = computed_type(declared.type);
  if ((real.type == DataType::float32) == (type == DataType::float32))
    return emitter.cast(real, type);
  return fail(ErrorCode::invalid_model, "it computes {}, but \"{}\" is {} and not quantised",
              to_string(real.type), declared.name, to_string(declared.type));
}

/// The tensors that one run of a subgraph has been given or has computed, as they are stored.
struct Scope {
  const Subgraph& graph;
  int depth = 0;
  std::map<std::int64_t, Value> values;
};

class Importer {
 public:
  Importer(const ModelRecord& model, const std::string& name, const Watch& watch)
      : model_(model), watch_(watch), draft_(name, [this] { return model_.file.size(); }) {}

  Result<GraphForm> import(const Subgraph& graph, std::vector<TensorInfo> inputs,
                           const LoadOptions& options) && {
    const Integers outputs = QTIQNN_TRY(find_outputs(graph, options.outputs));
    const Operators operators = needed_operators(graph, outputs);
    QTIQNN_TRY(check_operators(model_, operators));

    Scope scope{graph};
    QTIQNN_TRY(apply_input_shapes(options, inputs));
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      QTIQNN_TRY(fix_free_dimensions(inputs[index]));
      scope.values[graph.inputs[index]] = QTIQNN_TRY(add_input(inputs[index]));
    }
    QTIQNN_TRY(lower_all(operators, scope));
    for (const std::int64_t tensor : outputs) QTIQNN_TRY(add_output(tensor, scope));
    for (const std::int64_t tensor : outputs) QTIQNN_TRY(add_count(tensor, scope));
    if (options.layer_outputs) QTIQNN_TRY(add_layer_outputs(outputs, scope));
    return std::move(draft_.graph());
  }

 private:
  Term add_input(const TensorInfo& info) {
    const TensorId id = QTIQNN_TRY(draft_.graph().add_input(info));
    const Value value{.type = info.type, .shape = info.shape, .id = id};
    return Emitter(draft_, info.name).cast(value, computed_type(info.type));
  }

  Status add_output(std::int64_t tensor, const Scope& scope) {
    const TensorInfo declared = QTIQNN_TRY(describe(scope.graph.tensors[tensor]));
    Emitter emitter(draft_, declared.name);
    Value value = QTIQNN_TRY(look_up(tensor, scope));
    if (value.is_padded()) value = QTIQNN_TRY(fill_padding(emitter, value, 0));
    value = QTIQNN_TRY(emitter.cast(value, declared.type));
    return draft_.graph().add_output(declared.name, draft_.place(value));
  }

  Status add_count(std::int64_t tensor, const Scope& scope) {
    const auto found = scope.values.find(tensor);
    if (found == scope.values.end() || !found->second.is_padded()) return {};
    const std::string name = scope.graph.tensors[tensor].name + "_count";
    Emitter emitter(draft_, name);
    const Value count = QTIQNN_TRY(real_count(emitter, found->second));
    return draft_.graph().add_output(name, draft_.place(count));
  }

  Status add_layer_outputs(const Integers& outputs, const Scope& scope) {
    for (const auto& [tensor, value] : scope.values) {
      const bool is_inner = std::ranges::count(outputs, tensor) == 0 &&
                            std::ranges::count(scope.graph.inputs, tensor) == 0;
      if (is_inner && !value.constant) QTIQNN_TRY(add_output(tensor, scope));
    }
    return {};
  }

  /// A constant is decoded for each use, so its elements go when a rule has repacked them.
  Term look_up(std::int64_t index, const Scope& scope) {
    if (const auto found = scope.values.find(index); found != scope.values.end())
      return found->second;
    const TensorRecord& tensor = scope.graph.tensors[index];
    Emitter emitter(draft_, tensor.name);
    if (tensor.is_variable) {
      const TensorInfo declared = QTIQNN_TRY(describe(tensor));
      const Value zeros = QTIQNN_TRY(emitter.filled(tensor.shape, 0));
      return stored_value(emitter, zeros, declared);
    }
    const bool is_constant = !tensor.data.empty() || tensor.sparsity || tensor.is_external ||
                             std::ranges::count(tensor.shape, 0) > 0;
    if (!is_constant) {
      return fail(ErrorCode::invalid_model, "nothing gives the tensor \"{}\"", tensor.name);
    }
    const DataType type = QTIQNN_TRY(describe(tensor)).type;
    QTIQNN_TRY(emitter.afford({tensor.name, type, tensor.shape}));
    const Value value = QTIQNN_TRY(constant(decode_tensor(tensor)));
    return emitter.cast(value, computed_type(value.type));
  }

  Status lower_all(const Operators& operators, Scope& scope) {
    for (const OperatorRecord* op : operators) {
      QTIQNN_TRY(watch_.check());
      // Composites that contain each other twice over would never finish inlining.
      if (++operator_count_ > limits::most_nodes) {
        return fail(ErrorCode::unsupported, "the model has more than {} operators",
                    limits::most_nodes);
      }
      const std::string& name = scope.graph.tensors[op->outputs.front()].name;
      const Status lowered = lower(*op, Emitter(draft_, name), scope);
      // A damaged option has read as its default, which may be why the rule failed.
      if (op->options.is_damaged()) return damage_error();
      if (!lowered) return about(fmt::format("{} \"{}\"", op->type, name), lowered.error());
    }
    return {};
  }

  Status lower(const OperatorRecord& op, Emitter emitter, Scope& scope) {
    const Rule* rule = op.decomposition ? nullptr : find_rule(op.type);
    Call call(emitter, op, QTIQNN_TRY(arguments_of(op, emitter, scope)));
    const Values results = QTIQNN_TRY(rule ? apply(*rule, call) : inline_composite(call, scope));
    if (results.size() != op.outputs.size()) {
      return fail(ErrorCode::invalid_model, "it has {} outputs, but gives {}", op.outputs.size(),
                  results.size());
    }
    for (std::size_t index = 0; index < results.size(); ++index) {
      const TensorInfo declared = QTIQNN_TRY(describe(scope.graph.tensors[op.outputs[index]]));
      scope.values[op.outputs[index]] = QTIQNN_TRY(
          !rule || rule->gives_stored ? emitter.cast(results[index], computed_type(declared.type))
                                      : stored_value(emitter, results[index], declared));
    }
    return {};
  }

  Result<Arguments> arguments_of(const OperatorRecord& op, Emitter& emitter, const Scope& scope) {
    Arguments arguments;
    for (const std::int64_t tensor : op.inputs) {
      std::optional<Argument>& argument = arguments.emplace_back();
      if (tensor == OperatorRecord::absent) continue;
      TensorInfo declared = QTIQNN_TRY(describe(scope.graph.tensors[tensor]));
      Value stored = QTIQNN_TRY(look_up(tensor, scope));
      Value value = QTIQNN_TRY(real_value(emitter, stored, declared));
      argument = {std::move(declared), std::move(stored), std::move(value)};
    }
    return arguments;
  }

  Outputs inline_composite(const Call& call, const Scope& caller) {
    if (caller.depth >= limits::deepest_nesting) {
      return fail(ErrorCode::unsupported, "composites are nested more than {} deep",
                  limits::deepest_nesting);
    }
    const Subgraph& body = model_.subgraphs[*call.record().decomposition];
    Scope scope{body, caller.depth + 1};
    for (std::size_t index = 0; index < body.inputs.size(); ++index) {
      if (call.has_input(index)) scope.values[body.inputs[index]] = call.argument(index).stored;
    }
    QTIQNN_TRY(lower_all(needed_operators(body, body.outputs), scope));
    Values results;
    for (const std::int64_t tensor : body.outputs) {
      Value result = QTIQNN_TRY(look_up(tensor, scope));
      results.push_back(std::move(result));
    }
    return results;
  }

  const ModelRecord& model_;
  const Watch& watch_;
  GraphDraft draft_;
  std::size_t operator_count_ = 0;
};

}  // namespace

std::vector<std::string_view> operator_names() {
  std::vector<std::string_view> names{"STABLEHLO_COMPOSITE"};
  for (const Rules rules : rule_tables()) {
    for (const Rule& rule : rules) names.push_back(rule.type);
  }
  std::ranges::sort(names);
  return names;
}

Result<std::vector<ModelSignature>> inspect_model(std::span<const std::byte> file) {
  const ModelRecord model = QTIQNN_TRY(parse_model(file));
  std::vector<ModelSignature> signatures;
  for (const std::size_t subgraph : model.entry_points) {
    ModelSignature signature = QTIQNN_TRY(signature_of(model, subgraph));
    signatures.push_back(std::move(signature));
  }
  return signatures;
}

Result<GraphSource> import_model(std::span<const std::byte> file, const LoadOptions& options,
                                 const Watch& watch) {
  if (!options.updatable.empty()) {
    return fail(ErrorCode::unsupported, "a TFLite model's tensors cannot be made updatable");
  }
  const ModelRecord model = QTIQNN_TRY(parse_model(file));
  const std::size_t subgraph = QTIQNN_TRY(find_subgraph(model, options.graph));
  const ModelSignature signature = QTIQNN_TRY(signature_of(model, subgraph));
  GraphForm form = QTIQNN_TRY(Importer(model, signature.name, watch)
                                  .import(model.subgraphs[subgraph], signature.inputs, options));
  return GraphSource{
      .form = std::move(form), .metadata = signature.metadata, .notes = signature.notes};
}

}  // namespace qtiqnn::tflite
