#include "runtime/import/model_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <qtiqnn/parameters.h>

#include <cstdio>
#include <limits>

#include "tests/runtime/import/onnx_bytes.h"
#include "tests/support/results.h"
#include "tests/support/samples.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using Strings = std::vector<std::string>;

// Each of these gives one field of a graph.

/// A float32 input, whose dimensions are numbers or names.
std::string input(std::string_view name, const Strings& dimensions) {
  std::string shape;
  for (const std::string& size : dimensions) {
    shape += field(1, size[0] <= '9' ? field(1, std::stoll(size)) : field(2, size));
  }
  return field(11, field(1, name) + field(2, field(1, field(1, 1) + field(2, shape))));
}

std::string output(std::string_view name) {
  return field(12, field(1, name) + field(2, field(1, field(1, 1))));
}

std::string node(std::string_view type, const Strings& inputs, std::string_view result,
                 const std::string& more = "") {
  std::string message;
  for (const std::string& name : inputs) message += field(1, name);
  return field(1, message + field(2, result) + field(4, type) + more);
}

std::string zeros(std::string_view name, const Shape& shape, std::size_t bytes) {
  std::string message;
  for (const std::int64_t size : shape) message += field(1, size);
  return field(5, message + field(2, 1) + field(8, name) + field(9, std::string(bytes, '\0')));
}

std::string integers(std::string_view name, const Integers& values) {
  std::string message = field(1, std::ssize(values)) + field(2, 7) + field(8, name);
  for (const std::int64_t value : values) message += field(7, value);
  return field(5, message);
}

// And these one field of a node.

std::string integers_attribute(std::string_view name, const Integers& values) {
  std::string message = field(1, name) + field(20, 7);
  for (const std::int64_t value : values) message += field(8, value);
  return field(5, message);
}

std::string graph_attribute(std::string_view name, const std::string& graph) {
  return field(5, field(1, name) + field(6, graph) + field(20, 5));
}

std::string convolution(const std::string& attributes = "") {
  return input("x", {"batch", "2", "5", "5"}) + zeros("w", {3, 2, 1, 1}, 24) +
         node("Conv", {"x", "w"}, "y", attributes) + output("y");
}

Result<GraphForm> import_file(const std::string& path, const LoadOptions& options = {}) {
  const binary::ByteSource source = QTIQNN_TRY(binary::ByteSource::reading(path));
  return QTIQNN_TRY(import_model_file(source, options)).form;
}

class ModelFile : public testing::Test {
 protected:
  Result<GraphForm> import(const std::string& content, const LoadOptions& options = {}) {
    // Overwriting a file makes ext4 wait for the disk.
    std::remove(folder.path("model.onnx").c_str());
    return import_file(folder.write("model.onnx", content), options);
  }

  std::string refusal(const std::string& graph, const LoadOptions& options = {}) {
    std::string message = message_of(import(model_bytes(graph), options));
    EXPECT_THAT(message, HasSubstr(folder.path("model.onnx")));
    return message;
  }

  TemporaryFolder folder;
};

TEST_F(ModelFile, MissingFileAndFolderAreNamed) {
  const Error missing = error_of(import_file(folder.path("none.onnx")));
  EXPECT_EQ(missing.code, ErrorCode::not_found);
  EXPECT_THAT(missing.message, HasSubstr("none.onnx"));
  EXPECT_THAT(message_of(Model::inspect(folder.path())), HasSubstr("a folder"));
}

TEST_F(ModelFile, FileOfAnotherKindIsToldWhatItSeemsToBe) {
  const std::pair<std::string, std::string> files[] = {
      {"", "empty"},
      {"\x1c\0\0\0TFL3\x14\0"s, "the TFLite model is cut short"},
      {"\x08\x01\0\0\0\0\0\0{\"weight\":"s, "safetensors"},
      {"PK\x03\x04\0\0\x08\x08"s, "PyTorch checkpoint"},
      {"\x89PNG\r\n\x1a\n", "a picture"},
      {"\xff\xd8\xff\xe0", "a picture"},
      {"\n<!DOCTYPE html>\n<html lang=\"en\">", "HTML"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "git lfs pull"},
      {"person\nbicycle\ncafé\n", "seems to be text"},
      {"\x01\x02\x03\x04", "not an ONNX model"},
  };
  for (const auto& [content, cause] : files) {
    const std::string path = folder.write("model.onnx", content);
    for (const Error& error : {error_of(Model::inspect(path)), error_of(import_file(path))}) {
      EXPECT_EQ(error.code, ErrorCode::invalid_model);
      EXPECT_THAT(error.message, AllOf(HasSubstr(path), HasSubstr(cause)));
    }
  }
}

TEST_F(ModelFile, EveryTruncationIsRefused) {
  const std::string whole = model_bytes(convolution());
  must(import(whole));
  for (std::size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(message_of(import(whole.substr(0, size))), HasSubstr("truncated")) << size;
  }
}

TEST_F(ModelFile, DamageToAnyByteGivesAGraphOrAnErrorThatNamesTheFile) {
  const std::string whole = model_bytes(convolution(integers_attribute("pads", {1, 0, 1, 0})));
  for (std::size_t position = 0; position < whole.size(); ++position) {
    for (const int flip : {0x01, 0x02, 0x08, 0x80, 0xff}) {
      std::string damaged = whole;
      damaged[position] = static_cast<char>(damaged[position] ^ flip);
      if (const auto graph = import(damaged); !graph) {
        EXPECT_THAT(graph.error().message, HasSubstr("model.onnx"));
      }
    }
  }
}

TEST_F(ModelFile, SizesCannotOverflow) {
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  const std::string x = input("x", {"2", "2"}) + output("y");
  EXPECT_THAT(refusal(zeros("y", {1LL << 32, 1LL << 32}, 0) + output("y")), HasSubstr("GiB"));
  EXPECT_THAT(refusal(zeros("y", {1 << 30}, 8) + output("y")), HasSubstr("has 8 bytes"));
  EXPECT_THAT(refusal(convolution(integers_attribute("dilations", {huge, 1}))),
              HasSubstr("dilations"));
  EXPECT_THAT(refusal(x + integers("s", {1LL << 62, 4, -1}) + node("Reshape", {"x", "s"}, "y")),
              HasSubstr("cannot take the shape"));
  EXPECT_THAT(refusal(x + integers("s", {1 << 16, 1 << 16}) + node("ConstantOfShape", {"s"}, "y")),
              HasSubstr("constants come to 16384 MiB"));
  EXPECT_THAT(refusal(x + integers("s", {huge, 1}) + node("Tile", {"x", "s"}, "y")),
              HasSubstr("Tile"));
  EXPECT_THAT(refusal(x + integers("s", {huge, 0, huge, 0}) + node("Pad", {"x", "s"}, "y")),
              HasSubstr("Pad"));
}

TEST_F(ModelFile, NestingIsBounded) {
  std::string graph = convolution();
  for (int level = 0; level < 200; ++level) {
    graph = node("If", {"c"}, "y", graph_attribute("then_branch", graph)) + output("y");
  }
  EXPECT_THAT(refusal(graph), HasSubstr("nested"));

  const std::string call = node("Again", {"x"}, "y", field(7, "local"));
  const std::string function = field(1, "Again") + field(4, "x") + field(5, "y") +
                               field(7, call.substr(2)) + field(10, "local");
  EXPECT_THAT(
      message_of(import(model_bytes(input("x", {"1"}) + call + output("y")) + field(25, function))),
      HasSubstr("nested"));
}

TEST_F(ModelFile, BrokenWiringIsNamed) {
  const std::string ends = input("x", {"1"}) + output("y");
  EXPECT_THAT(refusal(ends + node("Add", {"x", "z"}, "y") + node("Neg", {"y"}, "z")),
              HasSubstr("cycle"));
  EXPECT_THAT(refusal(ends + node("Add", {"x", "ghost"}, "y")), HasSubstr("\"ghost\""));
  EXPECT_THAT(refusal(ends + node("Add", {"x", ""}, "y")), HasSubstr("input 1 is missing"));
  EXPECT_THAT(refusal(ends + node("Neg", {"x"}, "y") + node("Abs", {"x"}, "y")),
              HasSubstr("two nodes"));
}

TEST_F(ModelFile, OneMessageListsEveryMissingOperatorBeforeAnyOtherFault) {
  const std::string branch = node("Unique", {"x"}, "b") + output("b");
  const std::string graph = input("x", {"1", "free"}) + node("Loop", {"x"}, "a") +
                            node("Loop", {"a"}, "b") + node("Relu", {"b"}, "c", field(7, "acme")) +
                            node("If", {"c"}, "d", graph_attribute("then_branch", branch)) +
                            node("Block", {"d"}, "y", field(7, "local")) + output("y");
  const std::string function = field(1, "Block") + field(7, field(4, "Det")) + field(10, "local");
  const Error error = error_of(import(model_bytes(graph) + field(25, function)));
  EXPECT_EQ(error.code, ErrorCode::unsupported);
  EXPECT_THAT(error.message, HasSubstr(": Det, Loop, Unique, acme.Relu;"));
}

TEST_F(ModelFile, UnknownAndMistypedAttributesAreRefusedByName) {
  EXPECT_THAT(refusal(convolution(integers_attribute("skew", {1}))),
              HasSubstr("Conv \"y\": the attribute \"skew\" is not supported"));
  EXPECT_THAT(refusal(convolution(integers_attribute("group", {1}))),
              HasSubstr("\"group\" has the wrong type"));
}

TEST_F(ModelFile, NewerOpsetIsTried) {
  EXPECT_EQ(must(import(model_bytes(convolution(), 99))).output_infos()[0].shape,
            (Shape{1, 3, 5, 5}));
}

TEST_F(ModelFile, OnlyTheRepackedWeightsEnterTheGraph) {
  const GraphForm graph = must(import(model_bytes(convolution())));
  std::vector<Shape> constants;
  for (TensorId id = 0; id < graph.tensor_count(); ++id) {
    if (graph.constant(id)) constants.push_back(graph.shape(id));
  }
  EXPECT_THAT(constants, ElementsAre(Shape{1, 1, 2, 3}));
}

TEST_F(ModelFile, FreeDimensionsAreGivenSharedByNameOrAskedFor) {
  const std::string graph = input("image", {"n", "3", "h", "w"}) +
                            input("mask", {"n", "1", "h", "w"}) +
                            node("Mul", {"image", "mask"}, "y") + output("y");
  EXPECT_EQ(must(import(model_bytes(graph), {{{"image", {2, 3, 4, 6}}}})).input_infos()[1].shape,
            (Shape{2, 1, 4, 6}));
  EXPECT_THAT(refusal(graph), AllOf(HasSubstr("\"image\""), HasSubstr("[1,3,?,?]")));
  EXPECT_THAT(refusal(graph, {{{"image", {1, 4, 4, 6}}}}), HasSubstr("cannot be [1,4,4,6]"));
  EXPECT_THAT(refusal(graph, {{{"image", {1, 3, 0, 6}}}}), HasSubstr("cannot be [1,3,0,6]"));
  EXPECT_THAT(refusal(graph, {{{"picture", {1}}}}), HasSubstr("\"image\", \"mask\""));
}

TEST_F(ModelFile, OneNameForEveryFreeDimensionTiesNothingTogether) {
  const std::string graph = input("x", {"None", "3", "None", "None"}) + output("x");
  EXPECT_THAT(refusal(graph), HasSubstr("[1,3,?,?]"));
  EXPECT_EQ(
      must(import(model_bytes(graph), {{{"x", {free_dimension, 3, 4, 6}}}})).input_infos()[0].shape,
      (Shape{1, 3, 4, 6}));
}

TEST_F(ModelFile, InspectionReadsNeitherWeightsNorOperators) {
  const std::string graph = input("x", {"batch", "3"}) + input("w", {"9"}) + zeros("w", {9}, 1) +
                            node("Loop", {"x", "w"}, "y") + output("y");
  const std::string facts =
      field(2, "pytorch") + field(3, "2.1") + field(14, field(1, "task") + field(2, "detect"));
  const ModelSignature signature =
      must(Model::inspect(folder.write("model.bin", model_bytes(graph) + facts)))[0];
  EXPECT_EQ(signature.format, "onnx");
  EXPECT_EQ(signature.version, "IR 8, opset 17, pytorch 2.1");
  EXPECT_THAT(signature.inputs, ElementsAre(TensorInfo{.name = "x", .shape = {free_dimension, 3}}));
  EXPECT_THAT(signature.metadata, ElementsAre(Pair("task", "detect")));
}

TEST_F(ModelFile, RealFilesThatCannotRunSayWhy) {
  QTIQNN_NEEDS_SAMPLES();
  EXPECT_THAT(message_of(import_file(sample("qualcomm/qnn_multi_ctx_embed.onnx"))),
              HasSubstr("only a QNN backend such as htp"));
}

}  // namespace
}  // namespace qtiqnn::test
