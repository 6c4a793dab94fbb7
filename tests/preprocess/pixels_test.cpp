// What a frame's bytes become, on every instruction set, against the reference conversion.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "runtime/base/errors.h"
#include "tests/preprocess/reference_conversion.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

// Of 255. Weights have 14 bits, and nothing else is rounded on the way to a float tensor.
constexpr double tolerance = 0.05;

FrameConverter converter_for(const ReferenceJob& job, InstructionSet set) {
  return must(FrameConverter::create({.shape = {1, job.height, job.width, job.channels}},
                                     {.resize = job.resize,
                                      .pad_value = static_cast<float>(job.pad_value),
                                      .layout = ImageLayout::nhwc},
                                     set));
}

std::vector<float> convert(FrameConverter& converter, const FrameView& frame,
                           const Viewport& viewport = {}) {
  const GuardedBytes image(converter.image_bytes());
  must(converter.convert(frame, viewport, image.bytes()));
  std::vector<float> pixels(converter.image_bytes() / sizeof(float));
  std::memcpy(pixels.data(), image.data(), converter.image_bytes());
  return pixels;
}

std::vector<float> convert(const FrameView& frame, const ReferenceJob& job,
                           InstructionSet set = supported_instruction_sets().front()) {
  FrameConverter converter = converter_for(job, set);
  return convert(converter, frame, job.viewport);
}

testing::AssertionResult agree(const std::vector<float>& pixels,
                               const std::vector<double>& expected, double allowed = tolerance) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(pixels.at(i) - expected[i]) <= allowed) continue;
    return testing::AssertionFailure()
           << "element " << i << " is " << pixels[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

void expect_reference(const Picture& picture, const ReferenceJob& job,
                      const Packing& packing = {}) {
  const PackedFrame frame = pack(picture, packing);
  const std::vector<double> expected = reference_conversion(picture, job);
  for (const InstructionSet set : supported_instruction_sets()) {
    EXPECT_TRUE(agree(convert(frame.view, job, set), expected))
        << picture.format.width << "x" << picture.format.height << " to " << job.width << "x"
        << job.height << " on " << to_string(set);
  }
}

class EveryFormat : public testing::TestWithParam<PixelFormat> {};

INSTANTIATE_TEST_SUITE_P(Pixels, EveryFormat, testing::ValuesIn(all_formats()),
                         [](const auto& test) { return std::string(to_string(test.param)); });

TEST_P(EveryFormat, MatchesTheReferenceInEveryColorimetry) {
  using enum ColorMatrix;
  Picture picture = noise({GetParam(), 65, 37});
  for (const ColorMatrix matrix : {bt601, bt709, bt2020, smpte240m, fcc}) {
    for (const ColorRange range : {ColorRange::usual, ColorRange::limited, ColorRange::full}) {
      picture.format.matrix = matrix;
      picture.format.range = range;
      expect_reference(picture, {27, 13});
      expect_reference(picture, {27, 13, 1});
    }
  }
}

TEST_P(EveryFormat, SamplesChromaWhereItLies) {
  Picture picture = noise({GetParam(), 34, 18});
  for (const ChromaSiting horizontal : {ChromaSiting::centered, ChromaSiting::cosited}) {
    for (const ChromaSiting vertical : {ChromaSiting::centered, ChromaSiting::cosited}) {
      picture.format.horizontal_siting = horizontal;
      picture.format.vertical_siting = vertical;
      expect_reference(picture, {34, 18});
    }
  }
}

TEST_P(EveryFormat, ScalesByAnyRatio) {
  const Picture picture = noise({GetParam(), 331, 7});
  for (const int width : {1, 3, 15, 16, 17, 23, 37, 48, 67, 71, 111, 165, 330, 331, 332, 700}) {
    expect_reference(picture, {width, 3 + width % 9});
  }
}

TEST_P(EveryFormat, ReadsNothingOutsideTinyPlanes) {
  for (int width = 1; width <= 35; ++width) {
    const Picture picture = noise({GetParam(), width, 1 + width % 3});
    expect_reference(picture, {19, 2}, {.guard = Guard::after});
    expect_reference(picture, {5, 4}, {.guard = Guard::before});
  }
}

TEST_P(EveryFormat, IgnoresPaddingAndFollowsStrides) {
  const Picture picture = noise({GetParam(), 66, 35});
  expect_reference(picture, {40, 21}, {.padding = 56});
  expect_reference(picture, {40, 21}, {.padding = 3});
  expect_reference(picture, {40, 21}, {.padding = 2, .bottom_up = true});
}

TEST_P(EveryFormat, TurnsARegionEveryWay) {
  const Picture picture = noise({GetParam(), 131, 45});
  for (int turn = 0; turn < 8; ++turn) {
    SCOPED_TRACE(turn);
    expect_reference(picture,
                     {.width = 37,
                      .height = 22,
                      .viewport = {PixelRectangle{3, 5, 128, 39}, static_cast<Orientation>(turn)}});
  }
}

TEST_P(EveryFormat, MatchesTheReferenceInRandomGeometry) {
  for (int seed = 0; seed < 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(1000 * static_cast<int>(GetParam()) + seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    // Small sides are as likely as large ones, since the edges are where it goes wrong.
    const auto side = [&](int bits) { return 1 + below(2 << below(bits)); };
    const Picture picture =
        noise({.pixels = GetParam(),
               .width = side(8),
               .height = side(6),
               .horizontal_siting = static_cast<ChromaSiting>(below(2)),
               .vertical_siting = static_cast<ChromaSiting>(below(2)),
               .pixel_aspect_ratio = below(2) == 0 ? 1 : (8 + below(32)) / 17.0});
    ReferenceJob job{side(7), side(5), 1 + 2 * below(2), static_cast<ResizeMode>(below(4)),
                     static_cast<double>(below(256))};
    job.viewport.orientation = static_cast<Orientation>(below(8));
    if (below(3) > 0) {
      PixelRectangle& region = job.viewport.region.emplace(
          PixelRectangle{below(picture.format.width), below(picture.format.height)});
      region.width = 1 + below(picture.format.width - region.x);
      region.height = 1 + below(picture.format.height - region.y);
    }
    expect_reference(picture, job, {2 * below(9), static_cast<Guard>(below(2)), below(4) == 0});
  }
}

TEST(Resize, EveryModeHonoursOrientationAndPixelAspectRatio) {
  using enum ResizeMode;
  for (const double aspect : {1.0, 16.0 / 11, 0.3}) {
    const Picture picture = noise({.width = 61, .height = 35, .pixel_aspect_ratio = aspect});
    for (const ResizeMode mode : {letterbox, letterbox_top_left, stretch, crop}) {
      for (int turn = 0; turn < 8; ++turn) {
        SCOPED_TRACE(
            fmt::format("aspect {}, mode {}, turn {}", aspect, static_cast<int>(mode), turn));
        expect_reference(picture,
                         {35, 30, 3, mode, 114, {.orientation = static_cast<Orientation>(turn)}});
      }
    }
  }
}

TEST(Resize, ASliverKeepsOneRow) {
  expect_reference(noise({.width = 500, .height = 1}), {20, 20, 3, ResizeMode::letterbox, 7});
}

TEST(Orientations, MovePixelsAsTheirNamesSay) {
  // 1 2 3
  // 4 5 6
  const PackedFrame frame = pack(
      make_picture({PixelFormat::gray8, 3, 2}, [](int, int x, int y) { return 1 + x + 3 * y; }));
  const auto turned = [&](Orientation orientation, int width) {
    return convert(frame.view,
                   {width, 6 / width, 1, ResizeMode::stretch, 0, {.orientation = orientation}});
  };
  using enum Orientation;
  EXPECT_TRUE(agree(turned(identity, 3), {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(agree(turned(rotate_90, 2), {4, 1, 5, 2, 6, 3}));
  EXPECT_TRUE(agree(turned(rotate_180, 3), {6, 5, 4, 3, 2, 1}));
  EXPECT_TRUE(agree(turned(rotate_270, 2), {3, 6, 2, 5, 1, 4}));
  EXPECT_TRUE(agree(turned(flip_horizontal, 3), {3, 2, 1, 6, 5, 4}));
  EXPECT_TRUE(agree(turned(flip_vertical, 3), {4, 5, 6, 1, 2, 3}));
  EXPECT_TRUE(agree(turned(transpose, 2), {1, 4, 2, 5, 3, 6}));
  EXPECT_TRUE(agree(turned(anti_transpose, 2), {6, 3, 5, 2, 4, 1}));
}

TEST(Converter, PlansAgainWhenTheStreamChanges) {
  ReferenceJob job{32, 32, 3, ResizeMode::letterbox, 50};
  FrameConverter converter = converter_for(job, supported_instruction_sets().front());
  const auto expect = [&](const FrameFormat& format) {
    const Picture picture = noise(format);
    EXPECT_TRUE(agree(convert(converter, pack(picture).view, job.viewport),
                      reference_conversion(picture, job)));
  };
  expect({PixelFormat::nv12, 64, 48});
  expect({PixelFormat::nv12, 64, 48, ColorMatrix::bt709});
  expect({PixelFormat::gray8, 33, 17});
  expect({PixelFormat::i420, 128, 96});
  job.viewport.orientation = Orientation::rotate_90;
  expect({PixelFormat::i420, 128, 96});
  job.viewport.region = {9, 9, 20, 50};
  expect({PixelFormat::i420, 128, 96});
}

TEST(Frames, PaddedRgbGivesTheSameTensorAsPacked) {
  const Picture rgba = noise({PixelFormat::rgbx, 66, 34});
  EXPECT_EQ(convert(pack(rgba, {.padding = 320 - 66 * 4}).view, {48, 48}),
            convert(pack(rgba).view, {48, 48}));
  const Picture rgb = noise({PixelFormat::rgb, 642, 10});
  EXPECT_EQ(convert(pack(rgb, {.padding = 2}).view, {640, 8}), convert(pack(rgb).view, {640, 8}));
}

TEST(Frames, ChromaAfterEightRowsOfGarbageGivesTheSameTensorAsPacked) {
  constexpr std::size_t chroma_offset = 2'088'960;
  const PackedFrame packed = pack(noise({PixelFormat::nv12, 1920, 1080}));
  const GuardedBytes memory(chroma_offset + 1920 * 540);
  std::ranges::copy(packed.planes[0].bytes(), memory.bytes().begin());
  std::ranges::copy(packed.planes[1].bytes(), memory.bytes().begin() + chroma_offset);
  const FrameView padded{packed.view.format,
                         {{{memory.data(), 1920}, {memory.data() + chroma_offset, 1920}}}};
  // Tall enough that the last line lies on the last row.
  const ReferenceJob job{640, 1100};
  EXPECT_EQ(convert(padded, job), convert(packed.view, job));
}

TEST(Frames, ColourBarsGiveTheRgbThatTheirColorimetryDefines) {
  struct Bars {
    ColorMatrix matrix;
    ColorRange range;
    std::array<std::array<int, 3>, 3> red_green_blue;
  };
  // The well-known codes of 100% bars.
  for (const Bars& bars : {
           Bars{ColorMatrix::bt601,
                ColorRange::limited,
                {{{81, 90, 240}, {145, 54, 34}, {41, 240, 110}}}},
           Bars{ColorMatrix::bt709,
                ColorRange::limited,
                {{{63, 102, 240}, {173, 42, 26}, {32, 240, 118}}}},
           Bars{ColorMatrix::bt601,
                ColorRange::full,
                {{{76, 85, 255}, {150, 44, 21}, {29, 255, 107}}}},
           Bars{ColorMatrix::bt709,
                ColorRange::full,
                {{{54, 99, 255}, {182, 30, 12}, {18, 255, 116}}}},
       }) {
    const Picture picture = make_picture(
        {PixelFormat::nv12, 48, 2, bars.matrix, bars.range}, [&](int component, int x, int) {
          return bars.red_green_blue[x / (component == 0 ? 16 : 8)][component];
        });
    EXPECT_TRUE(agree(convert(pack(picture).view, {3, 1}), {255, 0, 0, 0, 255, 0, 0, 0, 255}, 2));
  }
}

TEST(Frames, RegionsAreClippedToTheFrame) {
  for (const PixelFormat format : all_formats()) {
    const Picture picture = noise({format, 65, 37});
    ReferenceJob job{.width = 20, .height = 20, .viewport = {PixelRectangle{0, 0, 1, 1}}};
    expect_reference(picture, job, {.guard = Guard::before});

    job.viewport.region = {63, 35, 2, 2};
    const std::vector<double> expected = reference_conversion(picture, job);
    job.viewport.region = {63, 35, 3, 3};
    EXPECT_TRUE(agree(convert(pack(picture).view, job), expected)) << to_string(format);
  }
}

}  // namespace
}  // namespace qtiqnn::test
