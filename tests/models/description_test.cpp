#include "models/description.h"

#include "models/catalogue.h"
#include "models/description_file.h"
#include "models/setting_text.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;
using testing::HasSubstr;
using Names = std::vector<std::string>;

TEST(SettingText, ReadsASizeAsWidthThenHeight) {
  EXPECT_EQ(must(parse_input_size("640x480")), (InputSize{.width = 640, .height = 480}));
  EXPECT_EQ(must(parse_input_size(" 1 X 2 ")), (InputSize{.width = 1, .height = 2}));
  for (const char* text : {"", "640", "640x", "0x1", "-1x2", "1x2x3", "1.5x2", "99999999999x1"}) {
    EXPECT_THAT(message_of(parse_input_size(text)), HasSubstr("WxH")) << text;
  }
}

TEST(SettingText, ReadsOneNumberOrThree) {
  EXPECT_THAT(must(parse_pixel_mean("127.5")), ElementsAre(127.5, 127.5, 127.5));
  EXPECT_THAT(must(parse_pixel_mean("1, -2,3e1")), ElementsAre(1, -2, 30));
  for (const char* text : {"", "127,5", "1,2,3,4", "1,,3", "nan", "inf", "1e99", "1 2 3"}) {
    EXPECT_THAT(message_of(parse_pixel_mean(text)), HasSubstr("one number or three")) << text;
  }
  EXPECT_THAT(message_of(parse_pixel_std("1,0,1")), HasSubstr("divided"));
}

TEST(SettingText, ReadsAListOfNames) {
  EXPECT_THAT(must(parse_name_list("a/b:0, two words ")), ElementsAre("a/b:0", "two words"));
  EXPECT_EQ(must(parse_name_list(" ")), Names{});
  EXPECT_THAT(message_of(parse_name_list("a,,b")), HasSubstr("\"a,,b\""));
}

TEST(SettingText, RefusesAnchorsAndKeypointShapesThatAreNotPairs) {
  for (const char* text : {"", "10", "10,3,5", "10,0", "10,x"}) {
    EXPECT_THAT(message_of(parse_anchors(text)), HasSubstr("pairs")) << text;
    EXPECT_THAT(message_of(parse_keypoint_shape(text)), HasSubstr("17,3")) << text;
  }
}

TEST(Description, FallsBackSettingBySetting) {
  const ModelDescription merged =
      with_fallback({.pad_value = 0, .labels_file = "/mine.txt"},
                    {.pad_value = 114, .decoder = "yolox", .labels = Names{"theirs"}});
  EXPECT_EQ(merged,
            (ModelDescription{.pad_value = 0, .decoder = "yolox", .labels_file = "/mine.txt"}));
}

class DescriptionFileTest : public testing::Test {
 protected:
  Result<DescriptionFile> read(std::string_view text) {
    return read_description_file(folder.write("a/m.modelinfo", text));
  }

  TemporaryFolder folder;
};

TEST_F(DescriptionFileTest, ReadsEveryKey) {
  const DescriptionFile file = must(read(R"(
# A comment.
[qtiqnn]
model = ../m.onnx
outputs=boxes,scores
pixel-mean=1,2,3
pixel-std=4
channel-order=bgr
resize=letterbox-top-left
pad-value=114
input-size=320x240
decoder=yolox
labels-file=étiquettes\new.txt
score-threshold=0.25
iou-threshold=0.5
max-detections=7
anchors=10,13, 16.5,30
box-form=yxyx
keypoint-shape=12,2
)"));
  EXPECT_EQ(file.models, (std::vector<NamedModel>{{"model", folder.path("m.onnx")}}));
  EXPECT_EQ(file.description,
            (ModelDescription{.outputs = Names{"boxes", "scores"},
                              .pixel_mean = ChannelValues{1, 2, 3},
                              .pixel_std = ChannelValues{4, 4, 4},
                              .channel_order = ModelDescription::ChannelOrder::bgr,
                              .resize = ModelDescription::Resize::letterbox_top_left,
                              .pad_value = 114,
                              .input_size = InputSize{320, 240},
                              .decoder = "yolox",
                              .labels_file = folder.path("a/étiquettes\\new.txt"),
                              .score_threshold = 0.25F,
                              .iou_threshold = 0.5F,
                              .max_detections = 7,
                              .anchors = {{10, 13, 16.5, 30}},
                              .box_form = ModelDescription::BoxForm::yxyx,
                              .keypoint_shape = KeypointShape{12, 2}}));
}

TEST_F(DescriptionFileTest, ReadsItHoweverAnEditorSavedIt) {
  const std::string plain = "[qtiqnn]\nlabels=cat,dog\nresize=crop";
  std::string utf16 = "\xFF\xFE";
  for (const char character : plain) utf16 += {character, '\0'};
  for (const std::string& text :
       Names{plain, utf16, "\xEF\xBB\xBF[qtiqnn]\r\nlabels=cat,dog\r\n\r\nresize=crop\r\n",
             "[qtiqnn]\rlabels=cat,dog\rresize=crop\r",
             " [QTIQNN] \n\tLabels = cat, dog \t\nRESIZE=Crop  \n# caf\xE9\n"}) {
    EXPECT_EQ(must(read(text)).description,
              (ModelDescription{.resize = ModelDescription::Resize::crop,
                                .labels = Names{"cat", "dog"}}));
  }
}

constexpr std::string_view upstream_text = R"([modelinfo]
version=1.0
group-id=classification-generic-out
[scores]
dir=output
ranges=5,6
a-later-key=1
[pixels]
dir=input
type=float32
dims=1,3,224,224
ranges=0.0,1.0;-1,1;0,255
)";

TEST_F(DescriptionFileTest, TurnsGStreamersRangesIntoMeanAndDeviation) {
  const ModelDescription description = must(read(upstream_text)).description;
  EXPECT_THAT(*description.pixel_mean, ElementsAre(0, FloatEq(127.5), 0));
  EXPECT_THAT(*description.pixel_std, ElementsAre(255, FloatEq(127.5), 1));
  EXPECT_EQ(description.decoder, "classification");
}

TEST_F(DescriptionFileTest, GStreamersTensorIdsChooseOnlyTheDecodersThatReadThem) {
  const auto decoder_for = [&](const std::string& id) {
    return must(read("[modelinfo]\nversion=1.0\ngroup-id=" + id)).description.decoder;
  };
  EXPECT_EQ(decoder_for("yolo-v8-out"), "yolov8");
  EXPECT_EQ(decoder_for("yolo-v8-segmentation-out"), "yolo-seg");
  EXPECT_EQ(decoder_for("ssd-mobilenet-v1-variant-1-out"), "ssd");
  EXPECT_EQ(decoder_for("yolox-out"), std::nullopt);
}

TEST_F(DescriptionFileTest, OurGroupOverridesGStreamers) {
  const ModelDescription description =
      must(read("[qtiqnn]\npixel-std=2\ndecoder=detr\n" + std::string(upstream_text))).description;
  EXPECT_THAT(*description.pixel_std, ElementsAre(2, 2, 2));
  EXPECT_EQ(description.decoder, "detr");
}

TEST_F(DescriptionFileTest, AMistakeIsNamedWithItsLine) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"[qtiqnn]\n\npixel_mean=1",
       ":3: [qtiqnn] has no key \"pixel_mean\"; did you mean \"pixel-mean\"?"},
      {"[qtiqnn]\ntreshold-of-it=1",
       ":2: [qtiqnn] has no key \"treshold-of-it\"; choose from model, model-cpu, model-htp,"},
      {"[qtiqnn]\nlabels=\"a,b\"", ":2: labels takes its value without quotes"},
      {"[qtiqnn]\nlabels=a,b # mine", ":2: labels: \" # \" may start a comment"},
      {"[modelinfo]\n[x]\nrange=0,1", ":3: [x] has no key \"range\"; did you mean \"ranges\"?"},
      {"[modelinfo]\n[x]\ndir=in", ":3: dir: \"in\" is not input or output"},
      {"[qtiqnn]\r\nresize=fit", ":2: resize: \"fit\" is not one of auto, letterbox,"},
      {"[qtiqnn]\nscore-threshold=50", ":2: score-threshold: \"50\" is not a number from 0 to 1"},
      {"[qtiqnn]\nscore-threshold=0,5", ":2: score-threshold: \"0,5\""},
      {"[qtiqnn]\npad-value=256", ":2: pad-value: \"256\" is not a whole number from 0 to 255"},
      {"[qtiqnn]\nmodel=", ":2: model has no value"},
      {"[qtiqnn]\nmodel[de]=x", ":2: [qtiqnn] has no key \"model[de]\""},
      {"[qtiqnn]\nresize=crop\nresize=crop", ":3: resize was already set on line 2"},
      {"[qtiqnn]\nresize: crop", ":2: \"resize: crop\" is not a [group], a key=value"},
      {"[qtiqnn]\nlabels=a\nlabels-file=b", ":3: labels and labels-file are both set"},
      {"[qtiqnn]\nlabels=caf\xE9", ":2: the line is not in UTF-8"},
      {"[qtiqnn]\n[qtiqnn]", ":2: this is a second [qtiqnn]"},
      {"[mine]\nresize=crop", ":2: resize belongs under [qtiqnn], not under [mine]"},
      {"resize=crop", ":1: resize comes before any group"},
      {"[modelinfo]\nversion=2.0", ":2: this is version 2.0"},
      {"[modelinfo]\n[x]\nranges=1,1", ":3: ranges: \"1,1\" is not one range or three"},
      {"", ": it has no [qtiqnn] group"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_THAT(message_of(read(text)), HasSubstr(folder.path("a/m.modelinfo") + expected));
  }
}

TEST(Catalogue, EveryEntryHasAValidDescriptionAndAllItsFiles) {
  const std::vector<CatalogueEntry> entries = must(read_catalogue());
  ASSERT_EQ(entries.size(), 8U);
  for (const CatalogueEntry& entry : entries) {
    SCOPED_TRACE(entry.name);
    const TemporaryFolder folder;
    Names paths;
    for (const HubFile& file : entry.downloads) {
      EXPECT_THAT(file.sha256, testing::MatchesRegex("[0-9a-f]{64}"));
      paths.push_back(folder.path(file.name));
    }
    for (const BuiltInFile& file : entry.built_in)
      paths.push_back(folder.write(file.name, file.content));
    const DescriptionFile file = must(read_description_file(paths.back()));
    const std::string& model = file.models.at(0).path;
    EXPECT_THAT(paths, testing::Contains(model));
    EXPECT_THAT(paths, testing::Contains(file.description.labels_file.value_or(model)));
  }
}

}  // namespace
}  // namespace qtiqnn::test
