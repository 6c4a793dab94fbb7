// The tensor's side: element types, layouts, normalisation, the way back, and refusals.

#include <climits>
#include <cmath>
#include <cstring>

#include "runtime/base/errors.h"
#include "tests/preprocess/reference_conversion.h"
#include "tests/support/allocation_counter.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using testing::HasSubstr;

Result<FrameConverter> create(const TensorInfo& tensor, const ConversionSettings& settings = {}) {
  return FrameConverter::create(tensor, settings, supported_instruction_sets().front());
}

template <typename T>
T element(const GuardedBytes& image, std::size_t index) {
  T value;
  std::memcpy(&value, image.data() + index * sizeof(T), sizeof(T));
  return value;
}

double stored_value(const GuardedBytes& image, DataType type, std::size_t index) {
  if (type == DataType::float32) return element<float>(image, index);
  if (type == DataType::uint8) return element<std::uint8_t>(image, index);
  if (type == DataType::int8) return element<std::int8_t>(image, index);
  const int bits = element<std::uint16_t>(image, index);
  if (type == DataType::uint16) return bits;
  const int exponent = bits >> 10 & 31;
  const int significand = (bits & 1023) + (exponent > 0 ? 1024 : 0);
  return std::ldexp(bits >> 15 != 0 ? -significand : significand, std::max(exponent, 1) - 25);
}

struct Coding {
  DataType type;
  std::vector<float> scales{1};
  std::vector<std::int32_t> zero_points{0};
  double lowest = -1e9;
  double highest = 1e9;
  double tolerance = 0.55;
};

void expect_elements(const Coding& coding, ImageLayout layout, int channels, Orientation turn,
                     InstructionSet set) {
  const ReferenceJob job{45, 39, channels, ResizeMode::letterbox, 114, {.orientation = turn}};
  const bool interleaved = layout == ImageLayout::nhwc;
  TensorInfo tensor{.type = coding.type, .shape = {1, job.height, job.width}};
  tensor.shape.insert(interleaved ? tensor.shape.end() : tensor.shape.begin() + 1, channels);
  tensor.quantization = {coding.scales, coding.zero_points, interleaved ? 3 : 1};
  const Normalization normalization{{103.5, 116.3, 123.7}, {57.4, -57.1, 58.4}};
  FrameConverter converter = must(
      FrameConverter::create(tensor, {job.resize, 114, normalization, ChannelOrder::bgr}, set));

  const Picture picture = noise({PixelFormat::nv12, 50, 46});
  const GuardedBytes image(converter.image_bytes());
  must(converter.convert(pack(picture).view, job.viewport, image.bytes()));
  const std::vector<double> rgb = reference_conversion(picture, job);
  const int pixels = job.width * job.height;
  double worst = 0;
  for (int pixel = 0; pixel < pixels; ++pixel) {
    for (int c = 0; c < channels; ++c) {
      const double real =
          (rgb[(pixel + 1) * channels - 1 - c] - normalization.mean[c]) / normalization.std[c];
      const std::size_t own = c % coding.scales.size();
      const double expected = std::clamp(real / coding.scales[own] + coding.zero_points[own],
                                         coding.lowest, coding.highest);
      const std::size_t index = interleaved ? pixel * channels + c : c * pixels + pixel;
      worst = std::max(std::abs(stored_value(image, coding.type, index) - expected), worst);
    }
  }
  EXPECT_LE(worst, coding.tolerance);
}

TEST(Elements, AreNormalisedAndQuantisedInEveryTypeAndLayout) {
  // The integer ranges are narrower than the values, so that both ends saturate.
  for (const Coding& coding : {
           Coding{.type = DataType::float32, .tolerance = 0.001},
           Coding{.type = DataType::float16, .tolerance = 0.003},
           Coding{DataType::uint8, {0.013}, {120}, 0, 255},
           Coding{DataType::int8, {0.013, 0.02, 0.03}, {-9, 0, 14}, -128, 127},
           Coding{DataType::uint16, {0.00005}, {30000}, 0, 65535, 20},
       }) {
    for (const InstructionSet set : supported_instruction_sets()) {
      for (const Orientation turn : {Orientation::identity, Orientation::rotate_90}) {
        SCOPED_TRACE(fmt::format("{} on {}, turn {}", to_string(coding.type), to_string(set),
                                 static_cast<int>(turn)));
        for (const ImageLayout layout : {ImageLayout::nhwc, ImageLayout::nchw}) {
          expect_elements(coding, layout, 3, turn, set);
          if (coding.scales.size() == 1) expect_elements(coding, layout, 1, turn, set);
        }
      }
    }
  }
}

TEST(DefaultNormalization, SpansZeroToOneOrTheWholeIntegerRange) {
  const PackedFrame black_and_white =
      pack(make_picture({PixelFormat::gray8, 2, 1}, [](int, int x, int) { return 255 * x; }));
  const auto ends = [&](DataType type, const std::optional<Quantization>& quantization) {
    const TensorInfo tensor{"in", type, {1, 1, 2, 1}, quantization};
    FrameConverter converter =
        must(create(tensor, {.normalization = default_normalization(tensor)}));
    const GuardedBytes image(converter.image_bytes());
    must(converter.convert(black_and_white.view, {}, image.bytes()));
    return std::pair(stored_value(image, type, 0), stored_value(image, type, 1));
  };
  EXPECT_EQ(ends(DataType::float32, {}), std::pair(0.0, 1.0));
  EXPECT_EQ(ends(DataType::uint8, {}), std::pair(0.0, 255.0));
  EXPECT_EQ(ends(DataType::uint8, Quantization{{0.0078}, {128}}), std::pair(0.0, 255.0));
  EXPECT_EQ(ends(DataType::int8, Quantization{{0.02}, {-14}}), std::pair(-128.0, 127.0));
  EXPECT_EQ(ends(DataType::uint16, Quantization{{0.001}, {9}}), std::pair(0.0, 65535.0));
}

TEST(Borders, AreLeftAloneOnlyWhileTheContentStaysInPlace) {
  FrameConverter converter = must(create({"in", DataType::uint8, {1, 8, 8, 1}}, {.pad_value = 9}));
  const PackedFrame frame = pack(noise({PixelFormat::gray8, 16, 8}));
  const GuardedBytes image(converter.image_bytes());
  const PixelRectangle content = must(converter.convert(frame.view, {}, image.bytes())).content;
  image.data()[0] = 77;
  must(converter.convert(frame.view, {}, image.bytes(), content));
  EXPECT_EQ(image.data()[0], 77);
  must(converter.convert(frame.view, {.orientation = Orientation::rotate_90}, image.bytes(),
                         content));
  for (int y = 0; y < 8; ++y) EXPECT_EQ(image.data()[8 * y], 9);
}

TEST(Converter, AllocatesNothingEvenToPlanAgain) {
  const std::size_t at_start = allocation_count();
  FrameConverter converter = must(create({.shape = {1, 3, 40, 70}}));
  ASSERT_GT(allocation_count(), at_start);
  const PackedFrame small = pack(noise({PixelFormat::nv12, 20, 30}));
  const PackedFrame large = pack(noise({PixelFormat::y444, 1500, 100}));
  const GuardedBytes image(converter.image_bytes());
  const std::size_t before = allocation_count();
  must(converter.convert(small.view, {}, image.bytes()));
  must(converter.convert(large.view, {}, image.bytes()));
  must(converter.convert(large.view, {PixelRectangle{5, 5, 90, 9}, Orientation::rotate_90},
                         image.bytes()));
  EXPECT_EQ(allocation_count(), before);
}

TEST(Placements, LetterboxFullHdInTheMiddle) {
  const Placement placement =
      must(place({.width = 1920, .height = 1080}, {}, ResizeMode::letterbox, 640, 640));
  EXPECT_EQ(placement.content, (PixelRectangle{0, 140, 640, 360}));
  EXPECT_EQ(placement.to_frame, (AffineMap{3, 0, 0, 0, 3, -420}));
}

TEST(Placements, MapEachPixelToWhereItWasSampled) {
  // Red is a pixel's column and green its row, so the tensor says where it came from.
  const PackedFrame frame = pack(make_picture(
      {.pixels = PixelFormat::rgb, .width = 200, .height = 120, .pixel_aspect_ratio = 1.25},
      [](int component, int x, int y) { return component == 0 ? x : y; }));
  using enum ResizeMode;
  for (const ResizeMode mode : {letterbox, letterbox_top_left, stretch, crop}) {
    FrameConverter converter = must(create({.shape = {1, 24, 32, 3}}, {.resize = mode}));
    const GuardedBytes image(converter.image_bytes());
    for (int turn = 0; turn < 8; ++turn) {
      const auto [source, content, map] = must(converter.convert(
          frame.view, {PixelRectangle{11, 7, 170, 100}, static_cast<Orientation>(turn)},
          image.bytes()));
      for (const int x : {content.x, content.x + content.width - 1}) {
        for (const int y : {content.y, content.y + content.height - 1}) {
          const int index = (y * 32 + x) * 3;
          EXPECT_NEAR(map.xx * (x + 0.5) + map.xy * (y + 0.5) + map.x0,
                      element<float>(image, index) + 0.5, 0.01);
          EXPECT_NEAR(map.yx * (x + 0.5) + map.yy * (y + 0.5) + map.y0,
                      element<float>(image, index + 1) + 0.5, 0.01);
        }
      }
    }
  }
}

TEST(Placements, ClipRegionsAndRefuseEmptyOnes) {
  const auto of = [](PixelRectangle region) {
    return place({.width = 65, .height = 37}, {region}, ResizeMode::stretch, 8, 8);
  };
  EXPECT_EQ(must(of({-5, -5, 10, 8})).source, (PixelRectangle{0, 0, 5, 3}));
  EXPECT_EQ(must(of({60, 30, INT_MAX, INT_MAX})).source, (PixelRectangle{60, 30, 5, 7}));
  EXPECT_EQ(message_of(of({4, 4, 0, 9})), "the region 4,4,0,9 has no pixel in the 65x37 frame");
  EXPECT_THAT(message_of(of({65, 0, 5, 5})), HasSubstr("no pixel"));
  EXPECT_THAT(message_of(of({9, 9, 5, -5})), HasSubstr("no pixel"));
  EXPECT_THAT(message_of(of({INT_MIN, 0, INT_MIN, 5})), HasSubstr("no pixel"));
}

TEST(ImageShapes, FollowTheChannels) {
  const auto layout = [](const Shape& shape) { return must(image_shape({.shape = shape})).layout; };
  EXPECT_EQ(layout({1, 3, 8, 9}), ImageLayout::nchw);
  EXPECT_EQ(layout({1, 1, 8, 9}), ImageLayout::nchw);
  EXPECT_EQ(layout({1, 3, 8, 1}), ImageLayout::nchw);
  EXPECT_EQ(layout({8, 9, 1}), ImageLayout::nhwc);
  EXPECT_EQ(layout({1, 3, 8, 3}), ImageLayout::nhwc);
  const ImageShape shape = must(image_shape({.shape = {4, 3, 8, 3}}, ImageLayout::nchw));
  EXPECT_EQ(std::tuple(shape.batch, shape.height, shape.width), std::tuple(4, 8, 3));
}

TEST(Formats, AreKnownByGstreamersNames) {
  EXPECT_EQ(pixel_format_named("P010_10LE"), PixelFormat::p010_10le);
  EXPECT_EQ(pixel_format_named("ABGR"), PixelFormat::xbgr);
  EXPECT_EQ(pixel_format_named("v210"), std::nullopt);
  EXPECT_EQ(pixel_format_named(""), std::nullopt);
}

TEST(Refusals, NameTheTensorOrSettingAndTheCause) {
  const Shape image{1, 8, 8, 3};
  EXPECT_THAT(message_of(create({"ids", DataType::float32, {1, 77}})),
              HasSubstr("\"ids\" of shape [1,77] is not an image"));
  EXPECT_THAT(message_of(create({.shape = {1, 4, 8, 8}})), HasSubstr("1 or 3 channels"));
  EXPECT_THAT(message_of(create({.shape = {1, 3, free_dimension, 8}})), HasSubstr("fixed sizes"));
  EXPECT_THAT(message_of(create({"in", DataType::int64, image})), HasSubstr("is int64"));
  EXPECT_THAT(message_of(create({"in", DataType::uint8, image, Quantization{{0}, {0}}})),
              HasSubstr("scale 0"));
  EXPECT_THAT(message_of(create({"in", DataType::uint8, image, Quantization{}})),
              HasSubstr("0 scales"));
  EXPECT_THAT(
      message_of(create({"in", DataType::uint8, image, Quantization{{1, 1, 1}, {0, 0, 0}, 1}})),
      HasSubstr("along axis 1"));
  EXPECT_THAT(message_of(create({.shape = image}, {.pad_value = 256})),
              HasSubstr("pad value is 256"));
  EXPECT_THAT(message_of(create({.shape = image}, {.normalization = {.std = {1, 0, 1}}})),
              HasSubstr("std 0"));
}

TEST(Refusals, NameWhatIsWrongWithAFrame) {
  FrameConverter converter = must(create({.shape = {1, 8, 8, 3}}));
  const GuardedBytes image(converter.image_bytes());
  const PackedFrame good = pack(noise({PixelFormat::nv12, 20, 10}));
  const auto refusal = [&](const auto& spoil) {
    FrameView frame = good.view;
    spoil(frame);
    return message_of(converter.convert(frame, {}, image.bytes()));
  };
  EXPECT_THAT(refusal([](FrameView& f) { f.planes[1].data = nullptr; }),
              HasSubstr("lacks plane 1"));
  EXPECT_THAT(refusal([](FrameView& f) { f.planes[0].stride = 19; }), HasSubstr("stride of 19"));
  EXPECT_THAT(refusal([](FrameView& f) { f.format.height = 0; }), HasSubstr("20x0"));
  EXPECT_THAT(refusal([](FrameView& f) { f.format.height = 65'537; }), HasSubstr("65536"));
  EXPECT_THAT(refusal([](FrameView& f) { f.format.pixel_aspect_ratio = 0; }),
              HasSubstr("aspect ratio is 0"));
  EXPECT_THAT(message_of(converter.convert(good.view, {}, image.bytes().first(8))),
              HasSubstr("needs 768"));
  EXPECT_TRUE(converter.convert(good.view, {}, image.bytes()).ok());
}

}  // namespace
}  // namespace qtiqnn::test
