#include <algorithm>
#include <string>

#include "models/label_file.h"
#include "postprocess/class_names.h"
#include "tests/fuzz/targets.h"
#include "tests/support/temporary_folder.h"
#include "tools/input_list.h"

namespace qtiqnn::fuzz {

void run_labels(std::string_view input) {
  static const test::TemporaryFolder folder;
  const Result<std::vector<std::string>> names = read_label_file(folder.write("labels", input));
  if (!names) return;
  // A list is fitted to a model's classes by its length.
  const auto length = static_cast<std::int32_t>(names->size());
  for (const std::int32_t classes : {std::max(length - 1, 0), length + 1, 80}) {
    const ClassNames labels(*names, {.class_count = classes});
    for (const std::int32_t id : {0, std::max(classes - 1, 0), classes})
      labels.classes_called(labels.label(id));
  }
  count_completion();
}

void run_input_list(std::string_view input) {
  static const test::TemporaryFolder folder;
  [[maybe_unused]] static const std::string files[] = {
      folder.write("0.raw", ""), folder.write("4.raw", std::string(4, 'x')),
      folder.write("8 b.raw", std::string(8, '\xFF')), folder.write("16.raw", std::string(16, 1))};
  const std::string list = folder.write("list", input);
  const TensorInfo x{"x", DataType::float32, {2, 2}};
  const TensorInfo y{"y", DataType::uint8, {2, 2}, Quantization{{0.5F}, {3}}};
  for (const std::vector<TensorInfo>& inputs : {std::vector{x}, std::vector{x, y}}) {
    for (const InputType type : {InputType::float32, InputType::native}) {
      const Result<InputList> read = InputList::read(list, inputs, type);
      if (read && read->load(0) && read->load(read->batch_count() - 1)) count_completion();
    }
  }
}

}  // namespace qtiqnn::fuzz
