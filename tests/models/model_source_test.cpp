#include "models/model_source.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using namespace std::literals;
using testing::AllOf;
using testing::HasSubstr;

/// A safetensors file of no tensor.
constexpr std::string_view no_weights = "\2\0\0\0\0\0\0\0{}"sv;

class ModelSourceTest : public testing::Test {
 protected:
  ModelSourceTest() { setenv("XDG_CACHE_HOME", folder.path().c_str(), 1); }

  ModelSource resolve(std::string_view name, const std::string& model_info = {}) {
    return must(ModelSource::resolve(folder.path(name), model_info));
  }

  std::string refusal(std::string_view name) {
    return message_of(ModelSource::resolve(folder.path(name)));
  }

  std::string describe(std::string_view name, std::string_view settings) {
    return folder.write(name, fmt::format("[qtiqnn]\n{}\n", settings));
  }

  void write_hub(std::string_view config) {
    folder.write("hub/config.json", config);
    folder.write("hub/model.safetensors", no_weights);
  }

  TemporaryFolder folder;
};

TEST_F(ModelSourceTest, FindsTheDescriptionInOrder) {
  folder.write("v1.2/m.onnx", "model");
  EXPECT_EQ(*resolve("v1.2/m.onnx").description(), ModelDescription{});
  describe("v1.2/m.modelinfo", "pad-value=1");
  EXPECT_EQ(resolve("v1.2/m.onnx").description()->pad_value, 1);
  describe("v1.2/m.onnx.modelinfo", "pad-value=2");
  EXPECT_EQ(resolve("v1.2/m.onnx").description()->pad_value, 2);
  EXPECT_EQ(resolve("v1.2/m.onnx", describe("named", "pad-value=3")).description()->pad_value, 3);
  EXPECT_THAT(message_of(ModelSource::resolve(folder.path("v1.2/m.onnx"), "absent.modelinfo")),
              HasSubstr("absent.modelinfo"));
}

TEST_F(ModelSourceTest, ADescriptionMayNameItsModel) {
  const std::string model = folder.write("door/weights/m.onnx", "model");
  const std::string description = describe("door/model.modelinfo", "model=weights/m.onnx");
  for (const char* name : {"door/model.modelinfo", "door", "door/"}) {
    EXPECT_EQ(resolve(name).path(), model);
    EXPECT_EQ(resolve(name).description_path(), description);
  }
  describe("bare.modelinfo", "pad-value=1");
  EXPECT_THAT(refusal("bare.modelinfo"), HasSubstr("add model=FILE"));
  describe("lost.modelinfo", "model=gone.onnx");
  EXPECT_THAT(refusal("lost.modelinfo"), HasSubstr(folder.path("gone.onnx")));
}

TEST_F(ModelSourceTest, EachBackendGetsItsOwnModelElseTheCommonOne) {
  const std::string common = folder.write("float.onnx", "model");
  const std::string board = folder.write("v68/int8.onnx", "model");
  folder.write("m.modelinfo",
               "\xEF\xBB\xBF[qtiqnn]\r\nModel-HTP=v68/int8.onnx\r\nmodel=float.onnx\r\n");
  const ModelSource source = must(ModelSource::resolve(folder.path("m.modelinfo"), {}, "second"));
  EXPECT_EQ(source.path(), common);
  const ModelSource htp = must(source.for_backend("htp"));
  EXPECT_EQ(htp.path(), board);
  EXPECT_EQ(htp.key(), resolve("v68/int8.onnx").key());
  EXPECT_EQ(htp.description()->graph, "second");
  EXPECT_EQ(must(htp.for_backend("cpu")).path(), common);
  EXPECT_EQ(must(source.for_backend("gpu")).path(), common);
}

TEST_F(ModelSourceTest, AFileThatTheUserNamesServesEveryBackend) {
  const std::string model = folder.write("m.onnx", "model");
  describe("m.modelinfo", "model-htp=other.onnx");
  EXPECT_EQ(must(resolve("m.onnx").for_backend("htp")).path(), model);
}

TEST_F(ModelSourceTest, TheDefaultIsTheCpusModelElseTheFirstThatIsThere) {
  describe("m.modelinfo", "model-gpu=g.onnx\nmodel-htp=h.onnx\nmodel-cpu=c.onnx");
  EXPECT_THAT(refusal("m.modelinfo"), AllOf(HasSubstr("model-cpu of"), HasSubstr("c.onnx")));
  for (const char* name : {"h.onnx", "g.onnx", "c.onnx"}) {
    const std::string newest = folder.write(name, "model");
    EXPECT_EQ(resolve("m.modelinfo").path(), newest);
  }
}

TEST_F(ModelSourceTest, ABackendWithNoModelIsToldWhichHaveOne) {
  folder.write("h.onnx", "model");
  describe("m.modelinfo", "model-htp=h.onnx\nmodel-gpu=gone.onnx");
  const ModelSource source = resolve("m.modelinfo");
  EXPECT_THAT(message_of(source.for_backend("cpu")),
              HasSubstr("only model-htp and model-gpu; add model-cpu=FILE"));
  EXPECT_THAT(message_of(source.for_backend("saver")), HasSubstr("add model=FILE"));
  EXPECT_THAT(message_of(source.for_backend("gpu")),
              AllOf(HasSubstr("model-gpu of"), HasSubstr(folder.path("gone.onnx"))));
}

TEST_F(ModelSourceTest, ABackendsOwnDescriptionFillsWhatTheOuterLeavesUnset) {
  folder.write("c.onnx", "model");
  folder.write("v68/h.onnx", "model");
  describe("v68/h.onnx.modelinfo", "pad-value=1\nmax-detections=5\nlabels-file=names.txt");
  describe("m.modelinfo", "model-cpu=c.onnx\nmodel-htp=v68/h.onnx\npad-value=2");
  const ModelSource htp = must(resolve("m.modelinfo").for_backend("htp"));
  EXPECT_EQ(*htp.description(),
            (ModelDescription{
                .pad_value = 2, .labels_file = folder.path("v68/names.txt"), .max_detections = 5}));
  EXPECT_EQ(*must(htp.for_backend("cpu")).description(), ModelDescription{.pad_value = 2});
}

TEST_F(ModelSourceTest, OnlyTheUserMayNameALibrary) {
  const std::string library = folder.write("harmless.onnx", "\177ELF and the rest");
  folder.write("c.onnx", "model");
  EXPECT_EQ(resolve("harmless.onnx").path(), library);
  describe("one.modelinfo", "model=harmless.onnx");
  EXPECT_THAT(refusal("one.modelinfo"), HasSubstr(library + " is a library"));
  describe("two.modelinfo", "model=c.onnx\nmodel-htp=harmless.onnx");
  EXPECT_THAT(message_of(resolve("two.modelinfo").for_backend("htp")), HasSubstr("is a library"));
}

TEST_F(ModelSourceTest, ADescriptionThatCameWithAModelNamesNothingOutsideItsFolder) {
  const std::string secret = folder.write("download-secret.txt", "password");
  folder.write("download/m.onnx", "model");
  ASSERT_EQ(symlink(secret.c_str(), folder.path("download/link").c_str()), 0);
  ASSERT_EQ(symlink("..", folder.path("download/up").c_str()), 0);
  for (const std::string& name : {secret, "../download-secret.txt"s, "link"s,
                                  "up/download-secret.txt"s, "absent/../../download-secret.txt"s}) {
    SCOPED_TRACE(name);
    describe("download/m.modelinfo", "labels-file=" + name);
    EXPECT_THAT(refusal("download/m.onnx"), HasSubstr("outside its folder"));
    describe("download/model.modelinfo", "model=" + name);
    EXPECT_THAT(refusal("download"), HasSubstr("outside its folder"));
    describe("download/model.modelinfo", "model=m.onnx\nlabels-file=" + name);
    EXPECT_THAT(refusal("download"), HasSubstr("outside its folder"));
    describe("outer.modelinfo", "model-cpu=download/m.onnx");
    EXPECT_THAT(refusal("outer.modelinfo"), HasSubstr("outside its folder"));
  }
}

TEST_F(ModelSourceTest, AiHubsMetadataNamesNoLinkToOutsideItsFolder) {
  const std::string secret = folder.write("secret.txt", "password");
  folder.write("hub/metadata.json", R"({"model_files": {"m.onnx": {}}})");
  ASSERT_EQ(symlink(secret.c_str(), folder.path("hub/m.onnx").c_str()), 0);
  EXPECT_THAT(refusal("hub"), HasSubstr("m.onnx, which lies outside its folder"));
  ASSERT_EQ(rename(folder.path("hub/m.onnx").c_str(), folder.path("hub/labels.txt").c_str()), 0);
  folder.write("hub/m.onnx", "model");
  EXPECT_THAT(refusal("hub"), HasSubstr("labels.txt, which lies outside its folder"));
}

TEST_F(ModelSourceTest, ADescriptionThatTheUserNamesMayReferToAnyFile) {
  const std::string model = folder.write("models/m.onnx", "model");
  const std::string labels = folder.write("labels/a.txt", "cat");
  describe("mine/m.modelinfo", "model=../models/m.onnx\nlabels-file=" + labels);
  EXPECT_EQ(resolve("mine/m.modelinfo").path(), model);
  EXPECT_EQ(resolve("mine/m.modelinfo").description()->labels_file, labels);
  EXPECT_EQ(
      must(ModelSource::resolve(model, folder.path("mine/m.modelinfo"))).description()->labels_file,
      labels);
}

TEST_F(ModelSourceTest, TheHubsCacheOfLinksToBlobsIsOneFolder) {
  folder.write("blobs/1", "model");
  folder.write("blobs/2", "cat");
  describe("blobs/3", "model=m.onnx\nlabels-file=a.txt");
  // A description of the user's lies among the links.
  describe("snapshot/own.modelinfo", "labels-file=a.txt");
  for (const auto& [blob, name] :
       {std::pair{"1", "m.onnx"}, {"1", "own.onnx"}, {"2", "a.txt"}, {"3", "model.modelinfo"}}) {
    std::filesystem::create_symlink("../blobs/"s + blob, folder.path("snapshot/"s + name));
  }
  for (const char* name : {"snapshot", "snapshot/own.onnx"})
    EXPECT_EQ(resolve(name).description()->labels_file, folder.path("snapshot/a.txt"));
}

TEST_F(ModelSourceTest, TheKeyFollowsTheFileAndNotItsName) {
  const std::string path = folder.write("m.onnx", "one");
  ASSERT_EQ(symlink("m.onnx", folder.path("link.onnx").c_str()), 0);
  const std::string key = resolve("m.onnx").key();
  EXPECT_EQ(resolve("link.onnx").key(), key);
  ASSERT_EQ(rename(folder.write("new.onnx", "two").c_str(), path.c_str()), 0);
  EXPECT_NE(resolve("m.onnx").key(), key);
}

TEST_F(ModelSourceTest, SaysWhatIsMissing) {
  EXPECT_THAT(refusal("absent.onnx"), AllOf(HasSubstr("absent.onnx"), HasSubstr("No such file")));
  EXPECT_THAT(refusal(""), HasSubstr("a folder with no model.safetensors"));
  folder.write("alone.safetensors", no_weights);
  EXPECT_THAT(refusal("alone.safetensors"), HasSubstr("needs its config.json"));
  EXPECT_THAT(message_of(ModelSource::resolve("yolox")), HasSubstr("it has yolox-s, "));
  EXPECT_THAT(message_of(ModelSource::resolve("")), HasSubstr("no model"));
}

TEST_F(ModelSourceTest, ACatalogueNameNeedsAllOfItsFiles) {
  const std::string model =
      folder.write("qtiqnn/models/yunet/face_detection_yunet_2023mar.onnx", "model");
  EXPECT_THAT(message_of(ModelSource::resolve("yunet")), HasSubstr("qtiqnn fetch yunet"));
  describe("qtiqnn/models/yunet/model.modelinfo", "model=face_detection_yunet_2023mar.onnx");
  EXPECT_EQ(must(ModelSource::resolve("yunet")).path(), model);
}

TEST_F(ModelSourceTest, AHubFolderDescribesItself) {
  write_hub(R"({"model_type": "resnet", "id2label": {"2": "c", "0": "a, or so"}})");
  folder.write(
      "hub/preprocessor_config.json",
      R"({"image_mean": [0.5, 0, 1], "image_std": [0.2, 0.4, 1], "size": {"shortest_edge": 96}})");
  describe("hub/model.modelinfo", "resize=stretch");
  for (const char* name : {"hub", "hub/model.safetensors"}) {
    EXPECT_EQ(*resolve(name).description(),
              (ModelDescription{.pixel_mean = ChannelValues{127.5, 0, 255},
                                .pixel_std = ChannelValues{51, 102, 255},
                                .resize = ModelDescription::Resize::stretch,
                                .input_size = InputSize{96, 96},
                                .decoder = "classification",
                                .labels = std::vector<std::string>{"a, or so", "", "c"}}));
  }
}

TEST_F(ModelSourceTest, AFolderOfLinksIsAHubFolderToo) {
  write_hub(R"({"model_type": "detr"})");
  ASSERT_EQ(rename(folder.path("hub/model.safetensors").c_str(), folder.path("blob").c_str()), 0);
  ASSERT_EQ(symlink("../blob", folder.path("hub/model.safetensors").c_str()), 0);
  EXPECT_EQ(resolve("hub").description()->decoder, "detr");
}

TEST_F(ModelSourceTest, LabelsMayComeFromAnotherModelsConfig) {
  folder.write("m.onnx", "model");
  folder.write("other.json", R"({"id2label": {"0": "a, first", "999": "z, last, end"}})");
  describe("m.modelinfo", "labels-file=other.json");
  const ModelDescription description = *resolve("m.onnx").description();
  EXPECT_EQ(description.labels_file, std::nullopt);
  ASSERT_EQ(description.labels->size(), 1000U);
  EXPECT_EQ(description.labels->back(), "z");
}

TEST_F(ModelSourceTest, RefusesAHubNetworkThatItWouldGetWrong) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {R"({"model_type": "vit"})", "\"vit\" cannot be loaded"},
      {R"({"architecture": "resnet50d"})", "resnet50d cannot be loaded"},
      {R"({"model_type": "resnet", "hidden_act": "gelu"})", "hidden_act"},
      {R"({"model_type": "detr", "dilation": true})", "dilation"},
      {R"({"model_type": "detr", "encoder_attention_heads": 0})", "at least one head"},
      {R"({"model_type": "detr", "id2label": {"-1": "a"}})", "id2label"},
      {R"({"model_type": 7})", "must be string"},
      {"{\n\"model_type\"", "line 2"},
  };
  for (const auto& [config, expected] : cases) {
    write_hub(config);
    EXPECT_THAT(refusal("hub"), AllOf(HasSubstr("hub/config.json: "), HasSubstr(expected)));
  }
}

}  // namespace
}  // namespace qtiqnn::test
