#include "runtime/import/onnx/importer.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "runtime/base/errors.h"
#include "runtime/base/limits.h"
#include "runtime/graph/op_package_state.h"
#include "runtime/import/onnx/custom_node.h"
#include "runtime/import/onnx/node_order.h"
#include "runtime/import/onnx/rules.h"
#include "runtime/import/onnx/signature.h"
#include "runtime/import/onnx/tensor_decoder.h"
#include "runtime/import/padding.h"
#include "runtime/rewrite/quantized_inputs.h"

namespace qtiqnn::onnx {
namespace {

bool is_if(const NodeProto& node) {
  return node.domain.empty() && node.type == "If";
}

Status check_operators(const ModelProto& model, std::span<const OpPackage> packages) {
  std::set<std::string> missing;
  std::set<const FunctionProto*> called;
  std::vector<const std::vector<NodeProto>*> bodies{&model.graph.nodes};
  while (!bodies.empty()) {
    const std::vector<NodeProto>& nodes = *bodies.back();
    bodies.pop_back();
    for (const NodeProto& node : nodes) {
      for (const AttributeProto& attribute : node.attributes) {
        for (const GraphProto& graph : attribute.graph) bodies.push_back(&graph.nodes);
      }
      if (const auto found = model.functions.find(node.operator_id());
          found != model.functions.end()) {
        if (called.insert(&found->second).second) bodies.push_back(&found->second.nodes);
      } else if (!is_if(node) && !find_rule(full_type(node)) &&
                 !find_custom_operator(packages, full_type(node))) {
        missing.insert(full_type(node));
      }
    }
  }
  if (missing.empty()) return {};
  std::string list;
  for (const std::string& name : missing) list += (list.empty() ? "" : ", ") + name;
  const bool any_custom = list.find('.') != std::string::npos;
  return fail(ErrorCode::unsupported,
              "the model needs operators that are not supported: {}; export it without them{}",
              list, any_custom ? ", or name an op package for those of other domains" : "");
}

/// The names that one graph or one call of a function defines.
struct Scope {
  /// An initialiser is decoded for each use, so its elements go when a rule has repacked them.
  /// An error stands for an output that a rule does not give, which is harmless until it is read.
  using Entry = std::variant<std::optional<Binding>, const TensorProto*, Error>;

  /// For a subgraph, which sees the names around it.
  const Scope* outer = nullptr;
  std::int64_t opset = 0;
  int depth = 0;
  /// Those of the call, within a function.
  Attributes attributes;
  std::unordered_map<std::string_view, Entry> entries;
};

Attributes attributes_of(const NodeProto& node, const Scope& scope) {
  Attributes attributes;
  for (const AttributeProto& attribute : node.attributes) {
    if (attribute.reference.empty()) {
      attributes[attribute.name] = &attribute;
    } else if (const auto given = scope.attributes.find(attribute.reference);
               given != scope.attributes.end()) {
      attributes[attribute.name] = given->second;
    }
  }
  return attributes;
}

class Importer {
 public:
  Importer(const ModelProto& model, const std::string& path, const LoadOptions& options,
           const Watch& watch)
      : model_(model),
        options_(options),
        watch_(watch),
        external_data_(path),
        draft_(graph_name(model), [this] { return model_.size + external_data_.size(); }) {}

  Result<GraphForm> import() && {
    Scope scope{.opset = model_.opset};
    const std::vector<TensorInfo> inputs = QTIQNN_TRY(fixed_inputs(model_.graph, options_));
    for (const TensorInfo& input : inputs) {
      Value value = QTIQNN_TRY(add_input(input));
      scope.entries.emplace(input.name, std::move(value));
    }
    for (const std::string& name : options_.updatable) {
      Value value = QTIQNN_TRY(add_updatable(name));
      scope.entries.emplace(name, std::move(value));
    }
    const std::vector<Binding> outputs = QTIQNN_TRY(lower_graph(model_.graph, scope));
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      QTIQNN_TRY(add_output(model_.graph.outputs[index], outputs[index]));
    }
    // The counts come last, so that the file's own outputs keep their places.
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      QTIQNN_TRY(add_count(model_.graph.outputs[index].name, std::get<Value>(outputs[index])));
    }
    if (options_.layer_outputs) QTIQNN_TRY(add_layer_outputs(scope));
    return with_quantized_inputs_marked(draft_.graph());
  }

 private:
  Term add_input(const TensorInfo& info) {
    const TensorId id = QTIQNN_TRY(draft_.graph().add_input(info));
    Value value{.type = info.type, .shape = info.shape, .id = id};
    if (info.type != DataType::float16) return value;
    return Emitter(draft_, info.name).cast(value, DataType::float32);
  }

  /// To the rules it is no constant, so that none of them folds it.
  Term add_updatable(const std::string& name) {
    const std::vector<TensorProto>& initializers = model_.graph.initializers;
    const auto found = std::ranges::find(initializers, name, &TensorProto::name);
    if (found == initializers.end()) {
      return fail(ErrorCode::not_found, "there is no initialiser \"{}\" to make updatable", name);
    }
    const Tensor tensor = QTIQNN_TRY(decode_tensor(*found, external_data_));
    const TensorId id = draft_.graph().add_constant(tensor);
    QTIQNN_TRY(draft_.graph().add_updatable({name, id}));
    return Value{.type = tensor.info().type, .shape = tensor.info().shape, .id = id};
  }

  Status add_layer_outputs(const Scope& scope) {
    for (const NodeProto& node : model_.graph.nodes) {
      for (const std::string_view name : node.outputs) {
        const auto entry = scope.entries.find(name);
        if (name.empty() || entry == scope.entries.end() ||
            std::ranges::count(model_.graph.outputs, name, &ValueInfoProto::name) > 0) {
          continue;
        }
        const auto* binding = std::get_if<std::optional<Binding>>(&entry->second);
        const auto* value =
            binding != nullptr && *binding ? std::get_if<Value>(&**binding) : nullptr;
        if (value == nullptr || value->constant) continue;
        QTIQNN_TRY(add_output({.name = name}, *value));
        QTIQNN_TRY(add_count(name, *value));
      }
    }
    return {};
  }

  Status add_output(const ValueInfoProto& declared, const Binding& binding) {
    if (!std::holds_alternative<Value>(binding)) {
      return fail(ErrorCode::unsupported, "output \"{}\" is a sequence, not a tensor",
                  declared.name);
    }
    Emitter emitter(draft_, declared.name);
    Value value = std::get<Value>(binding);
    if (value.is_padded()) value = QTIQNN_TRY(fill_padding(emitter, value, 0));
    if (const Result<DataType> type = exchanged_type(declared.element_type)) {
      value = QTIQNN_TRY(emitter.cast(value, *type));
    }
    return draft_.graph().add_output(std::string(declared.name), draft_.place(value));
  }

  Status add_count(std::string_view output_name, const Value& output) {
    if (!output.is_padded()) return {};
    const std::string name = fmt::format("{}_count", output_name);
    Emitter emitter(draft_, name);
    const Value count = QTIQNN_TRY(real_count(emitter, output));
    return draft_.graph().add_output(name, draft_.place(count));
  }

  Result<std::optional<Binding>> look_up(std::string_view name, const Scope& innermost) {
    if (name.empty()) return std::optional<Binding>();
    for (const Scope* scope = &innermost; scope; scope = scope->outer) {
      const auto found = scope->entries.find(name);
      if (found == scope->entries.end()) continue;
      if (const auto* error = std::get_if<Error>(&found->second)) return *error;
      if (const auto* tensor = std::get_if<const TensorProto*>(&found->second)) {
        Value value = QTIQNN_TRY(decode_constant(**tensor, external_data_));
        QTIQNN_TRY(draft_.afford(value.constant.bytes().size()));
        return std::optional<Binding>(std::move(value));
      }
      return std::get<std::optional<Binding>>(found->second);
    }
    return fail(ErrorCode::invalid_model, "nothing gives the tensor \"{}\"", name);
  }

  Outputs lower_graph(const GraphProto& graph, Scope& scope) {
    if (graph.has_sparse_initializers) {
      return fail(ErrorCode::unsupported, "sparse initialisers are not supported");
    }
    for (const TensorProto& tensor : graph.initializers)
      scope.entries.emplace(tensor.name, &tensor);
    Names outputs;
    for (const ValueInfoProto& output : graph.outputs) outputs.push_back(output.name);
    return lower_body(graph.nodes, outputs, scope);
  }

  Outputs lower_body(const std::vector<NodeProto>& nodes, const Names& outputs, Scope& scope) {
    const std::vector<const NodeProto*> order = QTIQNN_TRY(needed_nodes(nodes, outputs));
    for (const NodeProto* node : order) {
      const std::string_view name = node->name.empty() ? node->outputs.front() : node->name;
      const auto about_node = [&](const Error& error) {
        return about(fmt::format("{} \"{}\"", node->type, name), error);
      };
      Outputs given = lower_node(*node, name, scope);
      if (!given) return about_node(given.error());
      for (std::size_t index = 0; index < node->outputs.size(); ++index) {
        Scope::Entry& entry = scope.entries[node->outputs[index]];
        if (index < given->size()) {
          if (const auto* sequence = std::get_if<Values>(&(*given)[index]))
            QTIQNN_TRY(draft_.afford(sequence->size() * sizeof(Value)));
          entry = std::move((*given)[index]);
        } else {
          entry = about_node(fail(ErrorCode::unsupported, "output {} is not supported", index));
        }
      }
    }

    std::vector<Binding> bindings;
    for (const std::string_view name : outputs) {
      std::optional<Binding> binding = QTIQNN_TRY(look_up(name, scope));
      if (!binding) return fail(ErrorCode::invalid_model, "nothing gives the output \"{}\"", name);
      bindings.push_back(*std::move(binding));
    }
    return bindings;
  }

  Outputs lower_node(const NodeProto& node, std::string_view name, const Scope& scope) {
    QTIQNN_TRY(watch_.check());
    // Functions that call themselves, or each other twice over, would never finish inlining.
    if (++node_count_ > limits::most_nodes) {
      return fail(ErrorCode::unsupported, "the model has more than {} nodes", limits::most_nodes);
    }
    if (scope.depth > limits::deepest_nesting) {
      return fail(ErrorCode::unsupported, "calls are nested more than {} deep",
                  limits::deepest_nesting);
    }
    Arguments arguments;
    for (const std::string_view input : node.inputs) {
      std::optional<Binding> argument = QTIQNN_TRY(look_up(input, scope));
      arguments.push_back(std::move(argument));
    }
    if (const auto found = model_.functions.find(node.operator_id());
        found != model_.functions.end()) {
      return inline_function(found->second, node, std::move(arguments), scope);
    }

    const Rule* rule = find_rule(full_type(node));
    if (!node.domain.empty() && !rule) {
      return lower_custom_node(Emitter(draft_, name), node, arguments, attributes_of(node, scope),
                               options_.op_packages);
    }

    if (scope.opset <= 0) {
      return fail(ErrorCode::invalid_model, "the model names no opset for ONNX's own operators");
    }
    Call call(Emitter(draft_, name), node, scope.opset, std::move(arguments),
              attributes_of(node, scope), external_data_);
    if (is_if(node)) return take_branch(call, scope);
    // Only a graph in a function's default attribute escapes check_operators.
    if (!rule) return fail(ErrorCode::unsupported, "the operator is not supported");
    return rule->apply(call);
  }

  Outputs inline_function(const FunctionProto& function, const NodeProto& node, Arguments arguments,
                          const Scope& caller) {
    if (arguments.size() > function.inputs.size()) {
      return fail(ErrorCode::invalid_model, "the function has {} inputs, but is given {}",
                  function.inputs.size(), arguments.size());
    }
    Scope scope{.opset = function.opset != 0 ? function.opset : caller.opset,
                .depth = caller.depth + 1,
                .attributes = attributes_of(node, caller)};
    for (const AttributeProto& fallback : function.defaults) {
      scope.attributes.emplace(fallback.name, &fallback);
    }
    arguments.resize(function.inputs.size());
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      scope.entries[function.inputs[index]] = std::move(arguments[index]);
    }
    return lower_body(function.nodes, function.outputs, scope);
  }

  Outputs take_branch(Call& call, const Scope& outer) {
    if (!call.has_input(0) || !std::holds_alternative<Value>(*call.arguments()[0])) {
      return fail(ErrorCode::invalid_model, "it has no condition");
    }
    const bool condition = QTIQNN_TRY(call.constant_integer(0)) != 0;
    const GraphProto* then_branch = QTIQNN_TRY(call.graph("then_branch"));
    const GraphProto* else_branch = QTIQNN_TRY(call.graph("else_branch"));
    QTIQNN_TRY(call.check_attributes(true));
    Scope scope{.outer = &outer,
                .opset = outer.opset,
                .depth = outer.depth + 1,
                .attributes = outer.attributes};
    return lower_graph(condition ? *then_branch : *else_branch, scope);
  }

  const ModelProto& model_;
  const LoadOptions& options_;
  const Watch& watch_;
  ExternalData external_data_;
  GraphDraft draft_;
  std::size_t node_count_ = 0;
};

}  // namespace

Result<GraphForm> import_model(const ModelProto& model, const std::string& path,
                               const LoadOptions& options, const Watch& watch) {
  QTIQNN_TRY(check_operators(model, options.op_packages));
  return Importer(model, path, options, watch).import();
}

}  // namespace qtiqnn::onnx
