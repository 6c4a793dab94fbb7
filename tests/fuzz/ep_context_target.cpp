#include <deque>
#include <memory>
#include <sstream>
#include <string>
#include <tuple>

#include "runtime/qnn/ep_context.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/trial.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::fuzz {
namespace {

namespace abi = qnn::abi;

/// What a system library would read in a context binary. Here that is a line for each graph, as in
/// "name <input <input >output".
class ListedGraphs {
 public:
  const abi::BinaryInfo& read(const std::string& text) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) add_graph(line);
    info_.v3.contents = {.graph_count = static_cast<std::uint32_t>(infos_.size()),
                         .graphs = infos_.data()};
    return info_;
  }

 private:
  struct ListedGraph {
    std::string name;
    std::vector<abi::Tensor> inputs;
    std::vector<abi::Tensor> outputs;
  };

  void add_graph(const std::string& line) {
    ListedGraph& graph = graphs_.emplace_back();
    std::istringstream words(line);
    words >> graph.name;
    for (std::string word; words >> word;) {
      const TensorInfo info{word.substr(1), DataType::float32, {std::ssize(word)}};
      tensors_.emplace_back(info, abi::TensorRole{});
      (word[0] == '<' ? graph.inputs : graph.outputs).push_back(tensors_.back().native());
    }
    infos_.push_back({.name = graph.name.c_str(),
                      .input_count = static_cast<std::uint32_t>(graph.inputs.size()),
                      .inputs = graph.inputs.data(),
                      .output_count = static_cast<std::uint32_t>(graph.outputs.size()),
                      .outputs = graph.outputs.data()});
  }

  std::deque<qnn::DescribedTensor> tensors_;
  std::deque<ListedGraph> graphs_;
  std::vector<abi::GraphInfo> infos_;
  abi::BinaryInfo info_ = {};
};

qnn::SystemLibrary listing_library() {
  qnn::SystemLibrary library;
  library.functions.context_create = [](abi::Handle* context) {
    *context = std::make_unique<ListedGraphs>().release();
    return abi::Status{};
  };
  library.functions.context_get_metadata = [](abi::Handle context, const void* binary,
                                              std::uint64_t size, const abi::BinaryInfo** info) {
    const std::string_view text(static_cast<const char*>(binary), size);
    *info = &static_cast<ListedGraphs*>(context)->read(std::string(text));
    return abi::Status{};
  };
  library.functions.context_free = [](abi::Handle context) {
    const std::unique_ptr<ListedGraphs> owner(static_cast<ListedGraphs*>(context));
    return abi::Status{};
  };
  return library;
}

}  // namespace

void run_ep_context(std::string_view input) {
  static const test::TemporaryFolder folder;
  [[maybe_unused]] static const std::string files[] = {folder.write("beside.bin", "g <x >y"),
                                                       folder.write("model.onnx", "")};
  const Result<SharedBytes> content =
      binary::ByteSource::copying(bytes_of(input)).read(0, input.size());
  if (!content) return;
  Result<qnn::NativeModel> model =
      qnn::read_ep_context(*content, files[1], listing_library(), nullptr);
  if (!model) return;
  std::ignore = model->routes.front().select({"y"});
  count_completion();
}

}  // namespace qtiqnn::fuzz
