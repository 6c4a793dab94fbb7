// Loading a model, and going from a frame to results.

#include <cmath>

#include "tests/capi/tables.h"
#include "tests/support/onnx_writer.h"

namespace qtiqnn::test {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::HasSubstr;
using testing::StrEq;

class CModel : public CApi {
 protected:
  qtiqnn_model load(const std::string& onnx, const char* settings) const {
    const qtiqnn_load_options options{QTIQNN_LOAD_FOR_FRAMES, settings};
    return get(models.load_memory, backend, onnx.data(), onnx.size(), &options);
  }

  /// Runs a model of one output on the frame.
  qtiqnn_tensor infer(qtiqnn_model model) {
    qtiqnn_graph graph = get(models.get_graph, model);
    x = get(graphs.create_input, graph, 0U);
    y = get(graphs.create_output, graph, 0U);
    mapping = get(preprocessors.convert, get(preprocessors.create, model), &frame, x);
    ok(execute(graph));
    return y;
  }

  qtiqnn_results results_of(qtiqnn_model model) {
    qtiqnn_tensor output = infer(model);
    return get(decoders.decode, get(decoders.create, model), &output, 1U, &mapping);
  }

  const qtiqnn_model_v1& models = table<qtiqnn_model_v1>(QTIQNN_MODEL_V1);
  const qtiqnn_preprocessor_v1& preprocessors =
      table<qtiqnn_preprocessor_v1>(QTIQNN_PREPROCESSOR_V1);
  const qtiqnn_decoder_v1& decoders = table<qtiqnn_decoder_v1>(QTIQNN_DECODER_V1);
  const qtiqnn_results_v1& results = table<qtiqnn_results_v1>(QTIQNN_RESULTS_V1);

  const std::vector<std::uint8_t> grey = std::vector<std::uint8_t>(std::size_t{128} * 64, 100);
  qtiqnn_frame frame{"GRAY8", 128, 64, {grey.data()}, {128}};
  qtiqnn_mapping mapping{};
};

TEST_F(CModel, AFrameIsPreprocessedAsTheSettingsSay) {
  qtiqnn_model model =
      load(mirror_model({1, 3, 4, 4}), "pixel-mean=48.5\npixel-std=25.75\nresize=stretch");
  const std::span<float> seen = values_of(infer(model));
  EXPECT_THAT(Floats(seen.begin(), seen.end()), Each(FloatNear(2, 1e-3)));

  qtiqnn_preprocessor preprocessor = get(preprocessors.create, model);
  for (const qtiqnn_frame& wrong :
       std::vector<qtiqnn_frame>{{"NV12", 64, 64, {grey.data()}, {64, 64}},
                                 {"GRAY8", 128, 64, {grey.data()}, {100}},
                                 {"GRAY8", 0, 64, {grey.data()}, {128}},
                                 {"GRAY8", 128, 64, {grey.data()}, {128}, 99}}) {
    EXPECT_EQ(status_of(preprocessors.convert, preprocessor, &wrong, x), 1004);
  }
  frame.format = "v210";
  EXPECT_EQ(status_of(preprocessors.convert, preprocessor, &frame, x), 1000);
}

TEST_F(CModel, BoxesComeBackInTheFramesPixels) {
  // YOLOX at 32x32 has 16 + 4 + 1 cells. The sixth is at column 1 and row 1, with a stride of 8.
  Floats rows(std::size_t{21} * 6);
  std::ranges::copy(Floats{0.5, 1, 0, std::log(0.5F), 1, 0.75},
                    rows.begin() + std::ptrdiff_t{5} * 6);
  qtiqnn_results found =
      results_of(load(fixed_output_model({1, 3, 32, 32}, {{"out", {1, 21, 6}, rows}}),
                      "labels=cat\nresize=letterbox"));
  ASSERT_EQ(get(results.get_object_count, found), 1U);
  const qtiqnn_result object = get(results.get_object, found, 0U);
  EXPECT_THAT(object.label, StrEq("cat"));
  EXPECT_FLOAT_EQ(object.score, 0.75);
  // A quarter of the size, below a border of 8.
  EXPECT_THAT((Floats{object.x, object.y, object.width, object.height}),
              testing::Pointwise(FloatNear(1e-3), Floats{8 * 4, (14 - 8) * 4, 8 * 4, 4 * 4}));
  EXPECT_EQ(status_of(results.get_keypoint, found, 0U, 0U), 1004);
}

TEST_F(CModel, ClassesComeBestFirst) {
  qtiqnn_results found = results_of(
      load(fixed_output_model({1, 3, 8, 8}, {{"out", {1, 3}, {0.1, 0.7, 0.2}}}), nullptr));
  ASSERT_GE(get(results.get_classification_count, found), 1U);
  EXPECT_EQ(get(results.get_classification, found, 0U).class_id, 1);
  ok(results.free(found));
  EXPECT_EQ(status_of(results.get_classification_count, found), 1004);
}

TEST_F(CModel, LoadingSaysWhatIsWrongAndFreeingTakesTheParts) {
  EXPECT_EQ(status_of(models.load_file, backend, "/no/such.onnx", nullptr), 1003);
  EXPECT_THAT(message(), HasSubstr("/no/such.onnx"));
  EXPECT_EQ(status_of(models.load_memory, backend, "<html>", 6U, nullptr), 1100);
  const std::string onnx = mirror_model({1, 3, 4, 4});
  qtiqnn_load_options options{.config = get(configs.create)};
  ok(configs.set_enable_graph(options.config, "other"));
  EXPECT_EQ(status_of(models.load_memory, backend, onnx.data(), onnx.size(), &options), 5010);
  options = {.reserved = {&options}};
  EXPECT_EQ(status_of(models.load_memory, backend, onnx.data(), onnx.size(), &options), 1000);

  qtiqnn_model model = load(onnx, nullptr);
  qtiqnn_graph graph = get(models.get_graph, model);
  EXPECT_EQ(contexts.free(get(models.get_context, model), nullptr), 5002);
  ok(models.free(model));
  EXPECT_EQ(status_of(graphs.get_input_count, graph), 6001);
}

}  // namespace
}  // namespace qtiqnn::test
