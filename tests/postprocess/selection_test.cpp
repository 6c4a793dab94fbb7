#include "postprocess/selection.h"

#include <numbers>
#include <utility>

#include "postprocess/decoder_registry.h"
#include "postprocess/rotated_boxes.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class ListedFindings : public Decoder {
 public:
  explicit ListedFindings(Findings found) : Decoder({.class_count = 3}), found_(std::move(found)) {}
  Result<Findings> decode(std::span<const Tensor> /*outputs*/, float /*threshold*/) const override {
    return found_;
  }

 private:
  Findings found_;
};

// An input of 100x100 that shows all of a frame of 200x200.
constexpr FrameMapping whole_frame{{0.01, 0, 0, 0, 0.01, 0}, 200, 200};
constexpr Thresholds usual{.iou = 0.5, .max_detections = 100};

FrameResults select_among(Findings found, const Selection& selection, const FrameMapping& mapping) {
  const ListedFindings decoder(std::move(found));
  return must(select_results("pets", decoder, {}, ClassNames({"cat", "dog"}, decoder.traits()),
                             selection, mapping));
}

FrameResults select(std::vector<Candidate> objects, const Selection& selection = {usual},
                    const FrameMapping& mapping = whole_frame) {
  return select_among({.objects = std::move(objects)}, selection, mapping);
}

std::vector<float> scores_of(const FrameResults& results) {
  std::vector<float> scores;
  scores.reserve(results.objects.size());
  for (const Object& object : results.objects) scores.push_back(object.score);
  return scores;
}

auto is_box(float x, float y, float width, float height) {
  return FieldsAre(FloatNear(x, 1e-6F), FloatNear(y, 1e-6F), FloatNear(width, 1e-6F),
                   FloatNear(height, 1e-6F));
}

TEST(Selection, NumbersAndNamesObjectsBestFirst) {
  const FrameResults results = select({{2, 0.5, {0, 0, 10, 20}}, {1, 0.75, {50, 25, 25, 50}}});
  EXPECT_THAT(results.stages, ElementsAre("pets"));
  EXPECT_THAT(results.objects,
              ElementsAre(Object{1, "pets", "dog", 1, 0.75, {0.5, 0.25, 0.25, 0.5}},
                          Object{2, "pets", "2", 2, 0.5, {0, 0, 0.1F, 0.2F}}));
}

TEST(Selection, ClassificationsComeBestFirstUpToTheLimit) {
  const FrameResults results = select_among({.classes = {{0, 0.25}, {1, 0.125}, {2, 0.5}}},
                                            {{.max_detections = 2}}, whole_frame);
  EXPECT_THAT(results.objects, IsEmpty());
  EXPECT_THAT(results.classifications,
              ElementsAre(FieldsAre("pets", "2", 2, 0.5), FieldsAre("pets", "cat", 0, 0.25)));
}

TEST(Selection, OnlyTheBestCandidatesUpToTheLimitBecomeObjects) {
  std::vector<Candidate> found(100'000, {0, 0.75, {0, 0, 10, 10}});
  found.insert(found.begin(), {0, 0.5, {0, 0, 10, 10}});
  const FrameResults results = select(found, {{.iou = 1, .max_detections = 1'000'000}});
  ASSERT_EQ(results.objects.size(), 100'000U);
  EXPECT_EQ(results.objects.back().score, 0.75);
}

TEST(Selection, AModelHasNoMoreClassesThanTheLimit) {
  const auto choose = [](std::int64_t classes) {
    return choose_decoder("classification", {{{.shape = {1, classes}}}, 8, 8});
  };
  EXPECT_EQ(must(choose(1'000'000)).decoder->traits().class_count, 1'000'000);
  EXPECT_THAT(message_of(choose(1'000'001)), HasSubstr("1000001 classes, and the limit is"));
}

TEST(Suppression, ASuppressedBoxSuppressesNoOtherAndClassesStayApart) {
  // Neighbours overlap by 32/48, and the outer two by 24/56.
  const std::vector<Candidate> row{{0, 0.9F, {0, 0, 40, 10}},
                                   {0, 0.8F, {8, 0, 40, 10}},
                                   {0, 0.7F, {16, 0, 40, 10}},
                                   {1, 0.6F, {0, 0, 40, 10}}};
  EXPECT_THAT(scores_of(select(row)), ElementsAre(0.9F, 0.7F, 0.6F));
  EXPECT_THAT(scores_of(select(row, {{0, 0.4F, 100}})), ElementsAre(0.9F, 0.6F));
  EXPECT_THAT(scores_of(select(row, {{0, 0.7F, 100}})), ElementsAre(0.9F, 0.8F, 0.7F, 0.6F));
}

TEST(Suppression, AThresholdOfOneKeepsEvenEqualBoxes) {
  const Candidate same{0, 0.5, {0.1F, 0.7F, 33.3F, 0.9F}};
  EXPECT_EQ(select({same, same}, {{0, 1, 100}}).objects.size(), 2U);
}

TEST(Suppression, EqualScoresGiveTheSameResultsInAnyOrder) {
  // Neighbours overlap by 32/48, so the middle one alone would stay if it came first.
  std::vector<Candidate> row{
      {0, 0.5, {0, 0, 40, 10}}, {0, 0.5, {8, 0, 40, 10}}, {0, 0.5, {16, 0, 40, 10}}};
  const FrameResults first = select(row);
  EXPECT_EQ(first.objects.size(), 2U);
  while (std::ranges::next_permutation(row, {}, [](const auto& each) { return each.box.x; }).found)
    EXPECT_EQ(select(row), first);
}

TEST(Suppression, RotatedBoxesOverlapByTheirOwnShapes) {
  const auto turned = [](float score, float width, float height, float eighths) {
    Candidate object{.score = score};
    set_shape(object, {{50, 50}, width, height, eighths * std::numbers::pi_v<float> / 4});
    return object;
  };
  // The arms of an X share their upright box.
  EXPECT_THAT(
      scores_of(select({turned(0.9F, 80, 8, 1), turned(0.8F, 80, 8, -1), turned(0.7F, 70, 8, 1)})),
      ElementsAre(0.9F, 0.8F));
  // Two squares share a regular octagon.
  EXPECT_NEAR(intersection_over_union(*turned(1, 20, 20, 0).corners, *turned(1, 20, 20, 1).corners),
              1 / std::numbers::sqrt2, 1e-5);
}

TEST(RotatedBoxes, TheSmallestFollowsTheSlantOfItsPoints) {
  // Its sides are (8, 6) and (-3, 4).
  const RotatedBox box = smallest_box_holding({{0, 0}, {2, 4}, {8, 6}, {5, 10}, {4, 3}, {-3, 4}});
  EXPECT_NEAR(box.centre.x, 2.5, 1e-5);
  EXPECT_NEAR(box.centre.y, 5, 1e-5);
  EXPECT_NEAR(box.width, 10, 1e-5);
  EXPECT_NEAR(box.height, 5, 1e-5);
  EXPECT_NEAR(box.angle, std::atan2(6, 8), 1e-5);
}

TEST(Selection, WhatFiltersRemoveDoesNotCountTowardsTheLimit) {
  const FrameResults results = select({{0, 0.9F, {0, 0, 20, 20}},
                                       {1, 0.8F, {0, 0, 20, 9.9F}},
                                       {1, 0.7F, {33, 33, 10, 10}},
                                       {1, 0.6F, {60, 60, 20, 20}}},
                                      {{0, 0.5, 1}, std::vector{1}, 20});
  EXPECT_THAT(scores_of(results), ElementsAre(0.7F));
}

TEST(Letterbox, BoxCrossingTheBorderIsClippedNotDropped) {
  // 1920x1080 fills rows 140 to 500 of 640. The second box lies wholly in the border.
  const FrameMapping mapping{{1.0 / 640, 0, 0, 0, 1.0 / 360, -140.0 / 360}, 1920, 1080};
  const FrameResults results =
      select({{0, 0.9F, {-8, 320, 168, 180.4F}, {{320, 600, 1}}}, {0, 0.8F, {0, 20, 100, 100}}},
             {usual}, mapping);
  ASSERT_EQ(results.objects.size(), 1U);
  EXPECT_THAT(results.objects[0].box, is_box(0, 0.5, 0.25, 0.5));
  EXPECT_THAT(results.objects[0].keypoints, ElementsAre(FieldsAre(0.5, 1, 1)));
}

TEST(FrameMapping, FollowsTurnsAndFlips) {
  const Box box{10, 20, 30, 40};
  const FrameMapping turned{{0, 0.01, 0, -0.01, 0, 1}};
  EXPECT_THAT(to_frame(box, turned), is_box(0.2F, 0.6F, 0.4F, 0.3F));
  EXPECT_THAT(to_frame(Keypoint{25, 50, 1}, turned), FieldsAre(0.5, 0.75, 1));
  const FrameMapping mirrored{{-0.01, 0, 1, 0, 0.01, 0}};
  EXPECT_THAT(to_frame(box, mirrored), is_box(0.6F, 0.2F, 0.3F, 0.4F));
}

TEST(FrameMapping, TurnsAndFlipsTheCellsOfARaster) {
  const FrameMask mask{{0, 0, 75, 50}, 3, 2, {1, 2, 3, 4, 5, 6}};
  EXPECT_EQ(to_frame(mask, {{0, 0.01, 0, -0.01, 0, 1}}),
            (FrameMask{{0, 0.25, 0.5, 0.75}, 2, 3, {3, 6, 2, 5, 1, 4}}));
  EXPECT_EQ(to_frame(mask, {.matrix = {-0.01, 0, 1, 0, 0.01, 0}, .shown = {0.6F, 0, 0.4F, 1}}),
            (FrameMask{{0.5, 0, 0.5, 0.5}, 2, 2, {2, 1, 5, 4}}));
  EXPECT_EQ(to_frame(mask, {{0.01, 0, 1, 0, 0.01, 0}}), std::nullopt);
}

TEST(ClassNames, WithoutAClassCountAnyNumberIsAClass) {
  const ClassNames names({"cat", "dog"}, {});
  EXPECT_EQ(names.label(1), "dog");
  EXPECT_EQ(names.label(7), "7");
  EXPECT_THAT(names.classes_called("7"), ElementsAre(7));
  EXPECT_THAT(names.classes_called("-7"), IsEmpty());
}

std::vector<std::string> fitted_to(int class_count, const std::vector<std::string>& names) {
  const Labels labels(names, class_count);
  std::vector<std::string> all;
  all.reserve(class_count);
  for (int id = 0; id < class_count; ++id) all.push_back(labels.label(id));
  return all;
}

TEST(Labels, AClassWithNoNameShowsItsNumber) {
  EXPECT_THAT(fitted_to(2, {}), ElementsAre("0", "1"));
  EXPECT_THAT(fitted_to(2, {"cat"}), ElementsAre("cat", "1"));
  EXPECT_THAT(fitted_to(5, {"N/A", "cat", "", "???", "dog"}),
              ElementsAre("0", "cat", "2", "3", "dog"));
}

TEST(Labels, ALeadingBackgroundGoesOnlyIfItIsOneTooMany) {
  EXPECT_THAT(fitted_to(2, {"background", "cat", "dog"}), ElementsAre("cat", "dog"));
  EXPECT_THAT(fitted_to(3, {"background", "cat", "dog"}), ElementsAre("background", "cat", "dog"));
  EXPECT_THAT(fitted_to(3, {"???", "cat", "???", "dog"}), ElementsAre("cat", "1", "dog"));
  EXPECT_THAT(fitted_to(2, {"cat", "dog", "no object"}), ElementsAre("cat", "dog"));
  EXPECT_EQ(Labels({"background", "cat", "dog"}, 2).surplus(), 0U);
  EXPECT_EQ(Labels({"cat", "dog", "no object"}, 2).surplus(), 1U);
}

TEST(Labels, AClassIsFoundByNameSynonymOrNumber) {
  const Labels labels({"crane", "tabby, tabby cat", "crane", "1"}, 5);
  EXPECT_THAT(labels.classes_called("crane"), ElementsAre(0, 2));
  EXPECT_THAT(labels.classes_called("tabby cat"), ElementsAre(1));
  EXPECT_THAT(labels.classes_called("1"), ElementsAre(3));
  EXPECT_THAT(labels.classes_called("4"), ElementsAre(4));
  for (const char* word : {"5", "-1", "2x", "cat"}) {
    EXPECT_THAT(labels.classes_called(word), IsEmpty()) << word;
  }
}

}  // namespace
}  // namespace qtiqnn::test
