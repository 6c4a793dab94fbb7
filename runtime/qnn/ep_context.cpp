#include "runtime/qnn/ep_context.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>

#include "runtime/base/failed_download.h"
#include "runtime/import/native_format.h"
#include "runtime/import/onnx/external_data.h"
#include "runtime/import/onnx/signature.h"

namespace qtiqnn::qnn {
namespace {

using onnx::NodeProto;

const onnx::AttributeProto* attribute_of(const NodeProto& node, std::string_view name) {
  const auto found = std::ranges::find(node.attributes, name, &onnx::AttributeProto::name);
  return found != node.attributes.end() ? &*found : nullptr;
}

std::string text_attribute(const NodeProto& node, std::string_view name) {
  const onnx::AttributeProto* attribute = attribute_of(node, name);
  return std::string(attribute != nullptr ? attribute->text : "");
}

/// Both flags that a node has are on by default.
bool flag_attribute(const NodeProto& node, std::string_view name) {
  const onnx::AttributeProto* attribute = attribute_of(node, name);
  return attribute == nullptr || attribute->integer != 0;
}

/// As Qualcomm's converters spell a name.
std::string as_identifier(std::string_view name) {
  std::string spelled(name);
  std::ranges::replace_if(spelled, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return spelled;
}

bool names_qnn(std::string source) {
  for (char& letter : source)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return source == "qnn" || source == "qnnexecutionprovider";
}

class EpContextReader {
 public:
  EpContextReader(const onnx::ModelProto& model, const std::string& path,
                  const SystemLibrary& system, const Log* log)
      : onnx_(model), path_(path), system_(system), log_(log) {}

  Result<NativeModel> read() && {
    ModelSignature& signature = route_.signature;
    signature = QTIQNN_TRY(onnx::signature_of(onnx_));
    signature.format = native_format::ep_context;
    route_.slots = signature.inputs;
    is_known_.assign(route_.slots.size(), false);
    for (std::size_t slot = 0; slot < route_.slots.size(); ++slot)
      slots_[route_.slots[slot].name] = slot;

    QTIQNN_TRY(for_each_node(&EpContextReader::take_in));
    QTIQNN_TRY(for_each_node(&EpContextReader::add_leg));
    std::copy_n(route_.slots.begin(), signature.inputs.size(), signature.inputs.begin());
    for (TensorInfo& output : signature.outputs) {
      const auto slot = slots_.find(output.name);
      if (slot == slots_.end() || slot->second < signature.inputs.size())
        return fail(ErrorCode::invalid_model, "no context computes the output \"{}\"", output.name);
      output = route_.slots[slot->second];
      route_.outputs.push_back(slot->second);
    }
    model_.routes.push_back(std::move(route_));
    return std::move(model_);
  }

 private:
  Status for_each_node(Status (EpContextReader::*step)(const NodeProto&)) {
    for (const NodeProto& node : onnx_.graph.nodes)
      QTIQNN_TRY(about(fmt::format("node \"{}\" ({})", node.name, node.type), (this->*step)(node)));
    return {};
  }

  Result<SharedBytes> binary_of(const NodeProto& node) {
    const onnx::AttributeProto* context = attribute_of(node, "ep_cache_context");
    if (context == nullptr) return fail(ErrorCode::invalid_model, "it has no ep_cache_context");
    const std::string_view text = context->text;
    if (flag_attribute(node, "embed_mode"))
      return binary::ByteSource::copying(std::as_bytes(std::span(text))).read(0, text.size());
    if (path_.empty())
      return fail(ErrorCode::unsupported, "its context is in a file, so load it by its path");
    route_.signature.external_files.emplace_back(text);
    const std::string file = QTIQNN_TRY(onnx::ExternalData(path_).locate(text));
    const binary::ByteSource source = QTIQNN_TRY(binary::ByteSource::reading(file));
    SharedBytes content = QTIQNN_TRY(source.read(0, source.size()));
    QTIQNN_TRY(about(file, check_download(as_text(content.bytes))));
    return content;
  }

  /// A context's binary, or the outer name of a tensor that is converted at the model's boundary.
  Status take_in(const NodeProto& node) {
    const auto is_among = [](const auto& values, std::string_view name) {
      return std::ranges::count(values, name, &onnx::ValueInfoProto::name) > 0;
    };
    if (!node.inputs.empty() && !node.outputs.empty()) {
      if (node.type == "QuantizeLinear" && is_among(onnx_.graph.inputs, node.inputs[0]))
        return outer_names_.emplace(node.outputs[0], node.inputs[0]), Status();
      if (node.type == "DequantizeLinear" && is_among(onnx_.graph.outputs, node.outputs[0]))
        return outer_names_.emplace(node.inputs[0], node.outputs[0]), Status();
    }
    if (node.type != "EPContext") {
      return fail(
          ErrorCode::unsupported,
          "it lies outside the compiled context, for ONNX Runtime's CPU to run; compile the "
          "source model with qtiqnn compile, or export it as one context");
    }
    const std::string source = text_attribute(node, "source");
    if (!names_qnn(source)) {
      return fail(ErrorCode::unsupported, "it was compiled by \"{}\", and not for QNN", source);
    }
    if (!flag_attribute(node, "main_context")) return {};
    ContextBinary binary =
        QTIQNN_TRY(ContextBinary::read(QTIQNN_TRY(binary_of(node)), system_, log_));
    const ModelSignature first = binary.signatures().front();
    route_.signature.version = first.version;
    route_.signature.packed_for = first.packed_for;
    own_parts_[&node] = model_.parts.size();
    model_.parts.emplace_back(std::move(binary));
    return {};
  }

  /// A node without a binary has its graph in another's.
  Result<std::pair<std::size_t, const NativeGraph*>> graph_of(const NodeProto& node) const {
    const auto own = own_parts_.find(&node);
    for (std::size_t part = 0; part < model_.parts.size(); ++part) {
      if (own != own_parts_.end() && own->second != part) continue;
      const auto& graphs = std::get<ContextBinary>(model_.parts[part]).graphs;
      for (const NativeGraph& graph : graphs) {
        if (graph.name == node.name || graph.name == text_attribute(node, "partition_name") ||
            (own != own_parts_.end() && graphs.size() == 1)) {
          return std::pair(part, &graph);
        }
      }
    }
    return fail(ErrorCode::invalid_model, "no context binary has a graph of its name");
  }

  std::string outer_name(std::string_view name) const {
    const auto found = outer_names_.find(name);
    return std::string(found != outer_names_.end() ? found->second : name);
  }

  /// For each of the graph's tensors, the model's name: by its own, or if that fails by position.
  Result<std::vector<std::string>> names_for(const std::vector<DescribedTensor>& tensors,
                                             const onnx::Names& given) const {
    if (tensors.size() != given.size()) {
      return fail(ErrorCode::invalid_model, "it lists {} tensors where its binary has {}",
                  given.size(), tensors.size());
    }
    std::vector<std::string> names;
    for (const DescribedTensor& tensor : tensors) {
      const std::string& own = tensor.info().name;
      auto found = std::ranges::find(given, own);
      if (found == given.end()) {
        found = std::ranges::find_if(given, [&](std::string_view name) {
          return outer_name(name) == own || as_identifier(name) == own ||
                 as_identifier(outer_name(name)) == own;
        });
      }
      names.push_back(outer_name(found != given.end() ? *found : given[names.size()]));
      if (std::ranges::count(names, names.back()) > 1)
        return fail(ErrorCode::invalid_model, "it does not list its binary's tensor \"{}\"", own);
    }
    return names;
  }

  Status add_leg(const NodeProto& node) {
    if (node.type != "EPContext") return {};
    const auto [part, graph] = QTIQNN_TRY(graph_of(node));
    Route::Leg leg{part, graph->name};
    for (std::size_t i = 0;
         const std::string& name : QTIQNN_TRY(names_for(graph->inputs, node.inputs))) {
      TensorInfo info = graph->inputs[i++].info();
      info.name = name;
      const auto slot = slots_.find(name);
      if (slot == slots_.end())
        return fail(ErrorCode::invalid_model, "nothing before it gives \"{}\"", name);
      TensorInfo& known = route_.slots[slot->second];
      if (is_known_[slot->second] && known != info)
        return fail(ErrorCode::unsupported, "two contexts have \"{}\" in different forms", name);
      known = std::move(info);
      is_known_[slot->second] = true;
      leg.inputs.push_back(slot->second);
    }
    for (std::size_t i = 0;
         const std::string& name : QTIQNN_TRY(names_for(graph->outputs, node.outputs))) {
      if (!slots_.emplace(name, route_.slots.size()).second)
        return fail(ErrorCode::invalid_model, "\"{}\" is computed twice", name);
      leg.outputs.push_back(route_.slots.size());
      route_.slots.emplace_back(graph->outputs[i++].info()).name = name;
      is_known_.push_back(true);
    }
    route_.legs.push_back(std::move(leg));
    return {};
  }

  const onnx::ModelProto& onnx_;
  const std::string& path_;
  const SystemLibrary& system_;
  const Log* log_;
  NativeModel model_;
  Route route_;
  std::map<std::string_view, std::string_view> outer_names_;
  std::map<const NodeProto*, std::size_t> own_parts_;
  std::map<std::string, std::size_t> slots_;
  /// By slot: whether a binary has told its form.
  std::vector<bool> is_known_;
};

}  // namespace

Result<NativeModel> read_ep_context(const SharedBytes& content, const std::string& path,
                                    const SystemLibrary& system, const Log* log) {
  const onnx::ModelProto model = QTIQNN_TRY(onnx::parse_model(as_text(content.bytes)));
  return EpContextReader(model, path, system, log).read();
}

}  // namespace qtiqnn::qnn
