#include "gst/overlay/typesetter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>

namespace qtiqnn::test {
namespace {

TEST(Typesetting, TakesAnyBytesAsOneLineOfPlainText) {
  Typesetter typesetter;
  typesetter.use({20, 400});
  const int letter = typesetter.set("x")->advance;
  EXPECT_GT(typesetter.set("<b>x</b>")->advance, 5 * letter);
  EXPECT_GT(typesetter.set("x\nx")->advance, 2 * letter);
  EXPECT_EQ(typesetter.set("x\xff")->mask.coverage, typesetter.set("x\uFFFD")->mask.coverage);
  EXPECT_LE(typesetter.set(std::string(5000, 'w'))->advance, 400);
  EXPECT_TRUE(typesetter.set(" ")->mask.coverage.empty());
  for (const char* word : {"שלום", "مرحبا", "привет", "行人", "사람", "ひと", "व्यक्ति", "คน"}) {
    const auto text = typesetter.set(word);
    EXPECT_FALSE(text->lacks_glyphs) << word;
    EXPECT_EQ(std::ranges::max(text->mask.coverage), 255);
    EXPECT_NEAR(text->mask.bounds.x, 0, 5);
    EXPECT_NEAR(text->mask.bounds.width, text->advance, 8);
  }
}

TEST(Typesetting, NarrowsTextForWidePixels) {
  Typesetter typesetter;
  typesetter.use({20, 400});
  const int square = typesetter.set("bicycle")->mask.bounds.width;
  typesetter.use({20, 400, 2});
  EXPECT_NEAR(typesetter.set("bicycle")->mask.bounds.width, square / 2.0, 3);
}

TEST(Typesetting, ForgetsWhatWasUsedLongestAgo) {
  Typesetter typesetter(10'000);
  typesetter.use({20, 400});
  const std::weak_ptr<const Text> rare = typesetter.set("rare");
  const std::weak_ptr<const Text> frequent = typesetter.set("frequent");
  for (int i = 0; i < 50; ++i) {
    typesetter.set(std::to_string(i));
    typesetter.set("frequent");
  }
  EXPECT_TRUE(rare.expired());
  EXPECT_FALSE(frequent.expired());
}

TEST(Typesetting, ForgetsIdleTextLongBeforeItIsFull) {
  Typesetter typesetter;
  typesetter.use({20, 400});
  const std::weak_ptr<const Text> past = typesetter.set("person #1");
  const std::weak_ptr<const Text> present = typesetter.set("person #2");
  for (std::uint64_t i = 0; i < Typesetter::longest_idle; ++i) typesetter.set("person #2");
  typesetter.set("person #3");
  EXPECT_TRUE(past.expired());
  EXPECT_FALSE(present.expired());
}

}  // namespace
}  // namespace qtiqnn::test
