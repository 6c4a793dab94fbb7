#include "tests/soak/scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/onnx_writer.h"

namespace qtiqnn::test {
namespace {

std::array<std::uint8_t, 3> color_of(std::uint64_t number) {
  // The tracker forgets an object after 60 frames.
  const bool visited = number / 80 % 2 == 0;
  return {static_cast<std::uint8_t>(number % 251), static_cast<std::uint8_t>(visited ? 255 : 0),
          static_cast<std::uint8_t>(number % 2 * 255)};
}

/// One row of corners and score for each channel.
std::string detector_model() {
  return OnnxWriter()
      .input("image", {1, 3, 8, 8})
      .constant("gain", {3, 5}, {0, 0, 0, 0, 0.001F, 0, 0, 0, 0, 0.65F / 255, 0, 0, 0, 0, 0})
      .constant("bias", {3, 5}, {0, 1, 4, 5, 0.7F, 5, 3, 8, 7, 0, 0, 0, 1, 1, 0})
      .node("GlobalAveragePool", {"image"}, "color")
      .node("Transpose", {"color"}, "column", {{"perm", {0, 2, 1, 3}}})
      .node("Mul", {"column", "gain"}, "scores")
      .node("Add", {"scores", "bias"}, "found")
      .output("found", {1, 1, 3, 5})
      .bytes();
}

std::string classifier_model() {
  return OnnxWriter()
      .input("image", {free_dimension, 3, 4, 4})
      .constant("weights", {3, 2}, {0, 0, 0, 0, 0, 0.1F})
      .constant("bias", {2}, {12, 0})
      .node("GlobalAveragePool", {"image"}, "color")
      .node("Flatten", {"color"}, "row")
      .node("Gemm", {"row", "weights", "bias"}, "parity")
      .output("parity", {free_dimension, 2})
      .bytes();
}

}  // namespace

Scene::Scene() {
  const auto write = [&](const std::string& name, const std::string& model, const char* decoder,
                         const std::string& labels) {
    folder_.write(name + ".onnx", model);
    folder_.write(name + ".modelinfo",
                  fmt::format("[qtiqnn]\npixel-std=1\nresize=stretch\ndecoder={}\nlabels={}\n",
                              decoder, labels));
  };
  for (int number = 0; number < detector_count; ++number)
    write(std::to_string(number), detector_model(), "boxes", std::to_string(number));
  write("parity", classifier_model(), "classification", "even,odd");
}

std::string Scene::detector(int number) const {
  return folder_.path(fmt::format("{}.onnx", number));
}

std::string Scene::classifier() const {
  return folder_.path("parity.onnx");
}

void Scene::paint(GstBuffer* frame, std::uint64_t number) {
  const std::array<std::uint8_t, 3> color = color_of(number);
  GstMapInfo map;
  if (!gst_buffer_map(frame, &map, GST_MAP_WRITE)) return;
  for (std::size_t at = 0; at < map.size; ++at) map.data[at] = color[at % 3];
  gst_buffer_unmap(frame, &map);
}

bool Scene::has_objects(const FrameResults& results, std::uint64_t number, int detector) {
  const auto [red, green, blue] = color_of(number);
  const auto labelled = [&](auto& object) { return object.label == std::to_string(detector); };
  return results.objects.size() == (green > 0 ? 2U : 1U) &&
         std::abs(results.objects[0].score - (0.7 + 0.001 * red)) < 0.0003 &&
         std::ranges::all_of(results.objects, labelled);
}

bool Scene::has_classes(const FrameResults& results, std::uint64_t number) {
  return !results.objects.empty() && std::ranges::all_of(results.objects, [&](auto& object) {
    return object.classifications.size() == 1 &&
           object.classifications[0].label == (number % 2 == 0 ? "even" : "odd");
  });
}

}  // namespace qtiqnn::test
