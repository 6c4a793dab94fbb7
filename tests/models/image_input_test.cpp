#include "models/image_input.h"

#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Result<ImageInput> image_in(const std::vector<Shape>& shapes) {
  std::vector<TensorInfo> inputs;
  inputs.reserve(shapes.size());
  for (const Shape& shape : shapes) inputs.push_back({.name = "x", .shape = shape});
  return find_image_input(inputs);
}

TEST(ImageInput, FindsTheLayout) {
  struct Case {
    Shape shape;
    bool channel_last;
    std::int64_t channels;
    InputSize size;
  };
  for (const Case& expected : std::vector<Case>{{{1, 3, 20, 30}, false, 3, {30, 20}},
                                                {{1, 20, 30, 3}, true, 3, {30, 20}},
                                                {{-1, 1, 20, 30}, false, 1, {30, 20}},
                                                {{4, 20, 30, 1}, true, 1, {30, 20}},
                                                {{1, 1, 30, 3}, true, 3, {30, 1}},
                                                {{1, 3, 3, 3}, false, 3, {3, 3}},
                                                {{3, 20, 30}, false, 3, {30, 20}},
                                                {{-1, -1, 3}, true, 3, {-1, -1}}}) {
    SCOPED_TRACE(to_string(expected.shape));
    const ImageInput found = must(image_in({expected.shape}));
    EXPECT_EQ(found.channel_last, expected.channel_last);
    EXPECT_EQ(found.channels, expected.channels);
    EXPECT_EQ(found.size, expected.size);
  }
}

TEST(ImageInput, PrefersAPictureToAMaskBeforeIt) {
  EXPECT_EQ(must(image_in({{1, 2}, {1, 8, 8}, {1, 3, 8, 8}})).index, 2U);
}

TEST(ImageInput, ListsTheInputsWhereThereIsNone) {
  EXPECT_THAT(
      message_of(image_in({{3, 4}, {1, 64, 8, 8}})),
      AllOf(HasSubstr("no image input"), HasSubstr("float32[3,4]"), HasSubstr("[1,64,8,8]")));
}

TEST(ImageInput, FillsFreeDimensions) {
  const InputSize size{.width = 30, .height = 20};
  EXPECT_EQ(must(shape_at(must(image_in({{-1, 3, 8, 8}})), std::nullopt)), (Shape{1, 3, 8, 8}));
  EXPECT_EQ(must(shape_at(must(image_in({{1, 3, -1, -1}})), size)), (Shape{1, 3, 20, 30}));
  EXPECT_EQ(must(shape_at(must(image_in({{-1, 30, 3}})), size)), (Shape{20, 30, 3}));
}

TEST(ImageInput, AsksForAFreeSizeAndRefusesAConflictingOne) {
  EXPECT_THAT(message_of(shape_at(must(image_in({{1, 3, -1, -1}})), std::nullopt)),
              HasSubstr("set input-size"));
  EXPECT_THAT(message_of(shape_at(must(image_in({{1, 3, 8, -1}})), InputSize{30, 20})),
              AllOf(HasSubstr("30x20"), HasSubstr("fixed at ?x8")));
}

}  // namespace
}  // namespace qtiqnn::test
