// From a file to results through the C API, with a fault at every call that can have one.

#include <atomic>
#include <cstring>
#include <filesystem>
#include <thread>

#include "tests/capi/tables.h"
#include "tests/faults/sweep.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

/// An application. It allocates nothing itself, so that every fault is the library's.
class Classification {
 public:
  Classification() = default;
  Classification(const Classification&) = delete;
  Classification& operator=(const Classification&) = delete;

  ~Classification() {
    results_api_.free(results_);
    decoders_.free(decoder_);
    preprocessors_.free(preprocessor_);
    tensors_.free(input_);
    tensors_.free(output_);
    models_.free(model_);
    backends_.free(backend_);
  }

  /// Goes on from where it last failed.
  qtiqnn_status run(const char* path) {
    const auto log = [](void* self, qtiqnn_log_level /*level*/, const char* line) {
      static_cast<Classification*>(self)->note(line);
    };
    const qtiqnn_load_options options{QTIQNN_LOAD_FOR_FRAMES | QTIQNN_LOAD_CACHED};
    const qtiqnn_frame frame{"GRAY8", 8, 8, {grey_.data()}, {8}};
    qtiqnn_graph graph = nullptr;
    qtiqnn_mapping mapping{};
    qtiqnn_status status = QTIQNN_SUCCESS;
    const auto then = [&](auto function, auto... arguments) {
      if (status == QTIQNN_SUCCESS) status = function(arguments...);
    };
    if (backend_ == nullptr) then(backends_.create, "cpu", log, this, &backend_);
    if (model_ == nullptr) then(models_.load_file, backend_, path, &options, &model_);
    then(models_.get_graph, model_, &graph);
    if (input_ == nullptr) then(graphs_.create_input, graph, 0U, &input_);
    if (output_ == nullptr) then(graphs_.create_output, graph, 0U, &output_);
    if (preprocessor_ == nullptr) then(preprocessors_.create, model_, &preprocessor_);
    then(preprocessors_.convert, preprocessor_, &frame, input_, &mapping);
    then(graphs_.execute, graph, &input_, 1U, &output_, 1U, nullptr, nullptr);
    then([&] { return execute_on_a_worker(graph); });
    if (decoder_ == nullptr) then(decoders_.create, model_, &decoder_);
    if (results_ == nullptr) then(decoders_.decode, decoder_, &output_, 1U, &mapping, &results_);
    then(results_api_.get_classification, results_, 0U, &best);
    if (status != QTIQNN_SUCCESS) note(errors_.get_message());
    return status;
  }

  qtiqnn_result best{};
  /// Messages and the log.
  std::array<char, 4096> said{};

 private:
  void note(const char* text) {
    std::strncat(said.data(), text, said.size() - 1 - std::strlen(said.data()));
  }

  qtiqnn_status execute_on_a_worker(qtiqnn_graph graph) {
    outcome_ = -1;
    const auto done = [](void* user, qtiqnn_status status) {
      auto& self = *static_cast<Classification*>(user);
      if (status != QTIQNN_SUCCESS) self.note(self.errors_.get_message());
      self.outcome_ = status;
    };
    const qtiqnn_status queued =
        graphs_.execute_async(graph, &input_, 1, &output_, 1, nullptr, nullptr, done, this);
    if (queued != QTIQNN_SUCCESS) return queued;
    while (outcome_ == -1) std::this_thread::sleep_for(std::chrono::microseconds(20));
    return outcome_;
  }

  const qtiqnn_backend_v1& backends_ = table<qtiqnn_backend_v1>(QTIQNN_BACKEND_V1);
  const qtiqnn_decoder_v1& decoders_ = table<qtiqnn_decoder_v1>(QTIQNN_DECODER_V1);
  const qtiqnn_last_error_v1& errors_ = table<qtiqnn_last_error_v1>(QTIQNN_LAST_ERROR_V1);
  const qtiqnn_graph_v1& graphs_ = table<qtiqnn_graph_v1>(QTIQNN_GRAPH_V1);
  const qtiqnn_model_v1& models_ = table<qtiqnn_model_v1>(QTIQNN_MODEL_V1);
  const qtiqnn_preprocessor_v1& preprocessors_ =
      table<qtiqnn_preprocessor_v1>(QTIQNN_PREPROCESSOR_V1);
  const qtiqnn_results_v1& results_api_ = table<qtiqnn_results_v1>(QTIQNN_RESULTS_V1);
  const qtiqnn_tensor_v1& tensors_ = table<qtiqnn_tensor_v1>(QTIQNN_TENSOR_V1);

  const std::vector<std::uint8_t> grey_ = std::vector<std::uint8_t>(64, 200);
  qtiqnn_backend backend_ = nullptr;
  qtiqnn_model model_ = nullptr;
  qtiqnn_tensor input_ = nullptr;
  qtiqnn_tensor output_ = nullptr;
  qtiqnn_preprocessor preprocessor_ = nullptr;
  qtiqnn_decoder decoder_ = nullptr;
  qtiqnn_results results_ = nullptr;
  std::atomic<qtiqnn_status> outcome_ = -1;
};

using CApiFaults = Sweep;

TEST_P(CApiFaults, EndInAnErrorOrTheResultAndASecondTryWorks) {
  const TemporaryFolder folder;
  const std::string model = folder.write("m.onnx", summing_model());
  folder.write("m.modelinfo", "[qtiqnn]\nlabels=the first of the two,the second\n");
  // Left out, this would only change the result.
  folder.write("metadata.yaml",
               "model_files: {m.onnx: {inputs: {image: {io_type: image, value_range: [-1, 1]}}}}");
  const std::string cache = folder.path("cache");
  setenv("QTIQNN_CACHE_DIR", cache.c_str(), 1);
  sweep([&](const auto& arm) {
    std::filesystem::remove_all(cache);
    Classification application;
    arm();
    const qtiqnn_status status = application.run(model.c_str());
    const bool has_struck = disarm_fault();
    if (status != QTIQNN_SUCCESS) {
      EXPECT_THAT(application.said.data(), names_the_cause());
      EXPECT_EQ(application.run(model.c_str()), QTIQNN_SUCCESS) << application.said.data();
    }
    EXPECT_STREQ(application.best.label, "the first of the two");
    EXPECT_NEAR(application.best.score, best_score(200 / 127.5 - 1), 1e-4);
    return has_struck;
  });
}

INSTANTIATE_TEST_SUITE_P(, CApiFaults, all_faults, name_of_fault);

}  // namespace
}  // namespace qtiqnn::test
