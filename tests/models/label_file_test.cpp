#include "models/label_file.h"

#include "postprocess/labels.h"
#include "tests/support/results.h"
#include "tests/support/samples.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Result<std::vector<std::string>> names_from(std::string_view text) {
  const TemporaryFolder folder;
  return read_label_file(folder.write("labels.txt", text));
}

TEST(LabelFile, IsReadAsPeopleSaveIt) {
  for (const char* text : {"猫\nhot dog\n", "猫\nhot dog", "猫\r\nhot dog\r\n", "猫\rhot dog\r",
                           "\xef\xbb\xbf猫\nhot dog\n", " 猫\t\nhot dog  \n\n \n"}) {
    EXPECT_THAT(must(names_from(text)), ElementsAre("猫", "hot dog")) << text;
  }
  const std::string_view utf16("\xff\xfeo\0x\0\r\0\n\0\x2b\x73", 12);
  EXPECT_THAT(must(names_from(utf16)), ElementsAre("ox", "猫"));
  EXPECT_THAT(must(names_from("")), IsEmpty());
}

TEST(LabelFile, EachFormGivesTheSameNames) {
  const char* json_of_im_sdk =
      "[\n\t{\"id\": 2, \"color\": \"0x33CC99FF\", \"label\": \"hot dog\"},\r\n"
      "\t{\"id\": 0, \"color\": \"0x00FF00FF\", \"label\": \"cat\"}\n]";
  const char* structures_of_im_sdk =
      "(structure)\"cat,id=(guint)0x0,color=(guint)0x00FF00FF;\"\r\n"
      "(structure)\"hot-dog,id=(guint)0x02,color=(guint)0x33CC99FF,links=(guint)<0x1,0x5>;\"\n";
  for (const char* text : {
           "cat\n\nhot dog\n",
           "0 cat\n2 hot dog\n",
           "0\tcat\r\n\r\n2\thot dog\r\n",
           "0: cat\n2: hot dog",
           "0,cat\n2,hot dog",
           "# pets\n0;cat;\n;;\n2;hot dog;\n",
           "sep=,\n\"0\",\"cat\"\n\"2\",\"hot dog\"\n",
           "0.0,cat\n2.0,hot dog",
           "ID,Name\n0,cat\n2,hot dog\n,\n",
           "label\tnote\tindex\nhot dog\t\t2\ncat\t\"a\tb\"\t0\n",
           "// pets\n[\"cat\", null, \"hot dog\"]",
           "Classes:\n- {ID: 0, Name: cat}\n- {ID: 2, Name: hot dog}\n",
           "n02121620 cat\n\nn07697537 hot dog\n",
           R"(["cat", null, "hot dog"])",
           "{0: 'cat',\n 2: \"hot dog\"}",
           R"({"2":"hot dog","0":"cat"})",
           R"({"0": ["n02121620", "cat"], "2": ["n07697537", "hot dog"]})",
           R"({"hot dog": 2, "cat": 0})",
           R"({"model_type": "vit", "id2label": {"0": "cat", "2": "hot dog"}})",
           "# pets\npath: ../pets\nnames:\n  0: cat\n  2: hot dog\n",
           "nc: 3\nnames: ['cat', '', 'hot dog']\n",
           json_of_im_sdk,
           structures_of_im_sdk,
       }) {
    EXPECT_THAT(must(names_from(text)), ElementsAre("cat", "", "hot dog")) << text;
  }
  EXPECT_EQ(must(names_from("(structure)\"kite,id=(guint)0x1A;\"")).at(26), "kite");
  EXPECT_THAT(must(names_from("1 cat\n2 dog")), ElementsAre("", "cat", "dog"));
}

TEST(LabelFile, QuotesAndEscapesAreUndone) {
  for (const char* text : {"0,\"a, \"\"b\"\"\"\n1,😀", "id;name\n0;\"a, \"\"b\"\"\"\n1;😀",
                           R"(["a, \"b\"", "\ud83d\ude00"])"}) {
    EXPECT_THAT(must(names_from(text)), ElementsAre("a, \"b\"", "😀")) << text;
  }
}

TEST(LabelFile, NamesThatLookLikeAnotherFormStayAsTheyAre) {
  EXPECT_THAT(must(names_from("20 km/h\n30 km/h\n")), ElementsAre("20 km/h", "30 km/h"));
  EXPECT_THAT(must(names_from("1 euro\n2 euro\n")), ElementsAre("1 euro", "2 euro"));
  EXPECT_THAT(must(names_from("0\n1\n2\n")), ElementsAre("0", "1", "2"));
  EXPECT_THAT(must(names_from("1 star\nnone\n")), ElementsAre("1 star", "none"));
  EXPECT_THAT(must(names_from("[\n]\n{\n猫\n")), ElementsAre("[", "]", "{", "猫"));
  EXPECT_THAT(must(names_from("0 tench, Tinca\n1 ox")), ElementsAre("tench, Tinca", "ox"));
  EXPECT_THAT(must(names_from("<blank>\n<html>\n#\n")), ElementsAre("<blank>", "<html>", "#"));
  EXPECT_THAT(must(names_from("[blank]\na\n")), ElementsAre("[blank]", "a"));
  EXPECT_THAT(must(names_from("cat\n\netc.\n")), ElementsAre("cat", "", "etc."));
}

TEST(LabelFile, AMistakeIsNamedWithItsFile) {
  const std::pair<std::string_view, const char*> cases[] = {
      {"[\"cat\",\n\"dog\"", "line 2"},
      {R"({"0": "cat", "0x0": "dog"})", "line 1: class 0 has two names"},
      {R"({"-1": "cat"})", "\"-1\" is not the number of a class"},
      {R"({"99999999999": "cat"})", "is not the number of a class"},
      {R"([{"id": 0, "color": "red"}])", "has no \"label\""},
      {"(structure)\"cat,id=0;\"\n(structure)\"dog;\"", "line 2 is not a structure"},
      {"Pets\n0 cat\n1 dog\n", "line 1: \"Pets\" does not go on with the numbers"},
      {"0 cat\n1 dog\n1 ox\n", "line 3: \"1 ox\" does not go on"},
      {"id,name\n0,cat\none,dog\n", "line 3: \"one\" is not the number of a class"},
      {"id,name\n0,\"cat\n", "line 2: a quote is not closed"},
      {"nc: 1\nnmaes: [cat]\n", R"(line 2: there is no key "nmaes"; did you mean "names"?)"},
      {"[{\"id\": 0,\n\"lable\": \"cat\"}]",
       R"(line 2: there is no key "lable"; did you mean "label"?)"},
      {"cat\ncaf\xE9\n", "line 2: it is not in UTF-8"},
      {"```\ncat\n```\n", "line 1: remove the ```"},
      {std::string_view("a\0b", 3), "not a text file"},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_THAT(message_of(names_from(text)), AllOf(HasSubstr("labels.txt"), HasSubstr(expected)));
  EXPECT_THAT(message_of(read_label_file("none.txt")), HasSubstr("none.txt"));
}

TEST(LabelFile, PublishedListsFitTheModelsThatPeopleUseThemWith) {
  QTIQNN_NEEDS_SAMPLES();
  const auto label = [](const std::string& file, int class_count, int id) {
    const Labels labels(must(read_label_file(sample("labels/" + file))), class_count);
    EXPECT_EQ(labels.surplus(), 0U) << file;
    return labels.label(id);
  };
  for (const char* file :
       {"coco.names", "coco_labels.txt", "ssdlite_object_detection_labelmap.txt"}) {
    EXPECT_EQ(label(file, 80, 0), "person") << file;
    EXPECT_EQ(label(file, 80, 79), "toothbrush") << file;
  }
  for (const char* file : {"coco_labels.txt", "ssdlite_object_detection_labelmap.txt"}) {
    EXPECT_EQ(label(file, 90, 16), "cat") << file;
    EXPECT_EQ(label(file, 91, 17), "cat") << file;
  }
  for (const char* file : {"imagenet_labels.txt", "imagenet1000_clsidx_to_labels.txt"}) {
    EXPECT_EQ(label(file, 1000, 281), "tabby, tabby cat") << file;
    EXPECT_EQ(label(file, 1001, 282), "tabby, tabby cat") << file;
    EXPECT_EQ(label(file, 1000, 477), "carpenter's kit, tool kit") << file;
  }
  EXPECT_EQ(label("pascal_voc_segmentation_labels.txt", 21, 15), "person");
  EXPECT_EQ(label("pascal_voc_segmentation_labels.txt", 20, 19), "tvmonitor");
}

}  // namespace
}  // namespace qtiqnn::test
