#include "models/safetensors.h"

#include <fmt/format.h>

#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using namespace std::literals;
using testing::ElementsAre;
using testing::HasSubstr;

std::string safetensors(std::string_view header, std::string_view data = {}) {
  const std::uint64_t size = header.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(header).append(data);
}

std::string one_tensor(std::string_view type, std::string_view shape, std::string_view offsets,
                       std::string_view data) {
  return safetensors(
      fmt::format(R"({{"w":{{"dtype":"{}","shape":{},"data_offsets":{}}}}})", type, shape, offsets),
      data);
}

Result<Tensor> read_w(std::string_view content) {
  const TemporaryFolder folder;
  const Result<Safetensors> file = Safetensors::open(folder.write("w.safetensors", content));
  return file ? file->read("w") : file.error();
}

TEST(Safetensors, ReadsFloatsAtAnyOffset) {
  const Tensor tensor =
      must(read_w(one_tensor("F32", "[2,1]", "[1,9]", "?\0\0\x80\x3F\0\0\x20\xC0"sv)));
  EXPECT_EQ(tensor.info().shape, (Shape{2, 1}));
  EXPECT_EQ(tensor.values<float>()[0], 1.0F);
  EXPECT_EQ(tensor.values<float>()[1], -2.5F);
}

TEST(Safetensors, WidensBfloat16) {
  const Tensor tensor =
      must(read_w(one_tensor("BF16", "[3]", "[0,6]", "\x80\x3F\x20\xC0\x49\x40"sv)));
  const std::span<float> values = tensor.values<float>();
  EXPECT_THAT(std::vector(values.begin(), values.end()), ElementsAre(1, -2.5, 3.140625));
}

TEST(Safetensors, NamesWhatIsWrongWithAFile) {
  const std::vector<std::pair<std::string, const char*>> cases{
      {"", "empty"},
      {"version https://git-lfs.github.com/spec/v1\n", "not a safetensors file"},
      {"abc", "not a safetensors file"},
      {safetensors("{\"w\":{}}").substr(0, 12), "truncated"},
      {safetensors("{\"w\":"), "not valid JSON"},
      {safetensors("{\"w\":7}"), "\"w\": its entry in the header is damaged"},
      {safetensors("{}"), "no \"w\""},
      {one_tensor("F32", "[2]", "[0,8]", "1234"), "truncated"},
      {one_tensor("F32", "[1]", "[0,9223372036854775807]", "1234"), "truncated"},
      {one_tensor("F32", "[1]", "[0,18446744073709551615]", "1234"), "damaged"},
      {one_tensor("F32", "[1]", "[4,0]", "1234"), "damaged"},
      {one_tensor("F32", "[-1]", "[0,4]", "1234"), "damaged"},
      {one_tensor("F32", "[2]", "[0,4]", "1234"), "does not take 4 bytes"},
      {one_tensor("F32", "[4294967296,4294967296]", "[0,0]", ""), "[4294967296,4294967296]"},
      {one_tensor("I32", "[1]", "[0,4]", "1234"), "is I32"},
  };
  for (const auto& [content, expected] : cases) {
    EXPECT_THAT(message_of(read_w(content)), HasSubstr(expected));
  }
}

}  // namespace
}  // namespace qtiqnn::test
