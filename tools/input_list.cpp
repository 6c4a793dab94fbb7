#include "tools/input_list.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "models/key_file.h"
#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"

namespace qtiqnn {
namespace {

constexpr std::string_view name_separator = ":=";

/// Spaces separate items, but not between double quotes, and not where there is only one.
std::vector<std::string> split_items(std::string_view line, bool single) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (const char character : line) {
    if (character == '"') {
      quoted = !quoted;
    } else if (quoted || single || (character != ' ' && character != '\t')) {
      items.back() += character;
    } else if (!items.back().empty()) {
      items.emplace_back();
    }
  }
  return items;
}

std::vector<std::string_view> names_of(std::span<const TensorInfo> inputs) {
  std::vector<std::string_view> names;
  for (const TensorInfo& input : inputs) names.emplace_back(input.name);
  return names;
}

Result<std::vector<std::string>> files_by_input(std::string_view line,
                                                std::span<const TensorInfo> inputs) {
  const std::vector<std::string> items = split_items(line, inputs.size() == 1);
  if (items.size() != inputs.size()) {
    return fail(ErrorCode::invalid_argument,
                "the model takes one file for each of its inputs ({}), but the line has {}",
                fmt::join(names_of(inputs), ", "), items.size());
  }
  std::vector<std::string> files(inputs.size());
  for (std::size_t position = 0; position < items.size(); ++position) {
    std::string_view file = items[position];
    std::size_t index = position;
    if (const std::size_t end = file.find(name_separator); end != std::string_view::npos) {
      const std::string_view name = trimmed(file.substr(0, end));
      index = std::ranges::find(inputs, name, &TensorInfo::name) - inputs.begin();
      if (index == inputs.size()) {
        return fail(ErrorCode::invalid_argument, "the model has no input \"{}\"; {}", name,
                    suggestion_for(name, names_of(inputs)));
      }
      file = trimmed(file.substr(end + name_separator.size()));
    }
    if (!files[index].empty() || file.empty()) {
      return fail(ErrorCode::invalid_argument, "input \"{}\" must be given exactly one file",
                  inputs[index].name);
    }
    files[index] = file;
  }
  return files;
}

}  // namespace

Result<InputList> InputList::read(const std::string& path, std::vector<TensorInfo> inputs,
                                  InputType type) {
  InputList list;
  list.path_ = path;
  list.inputs_ = std::move(inputs);
  list.type_ = type;
  const std::string text = QTIQNN_TRY(read_plain_text(path, limits::largest_listing));
  int number = 0;
  for (const std::string_view raw_line : split_at(text, '\n')) {
    ++number;
    const std::string_view line = trimmed(raw_line);
    // Qualcomm's tools name outputs in such lines.
    if (line.empty() || line.starts_with('#') || line.starts_with('%')) continue;
    if (const Status added = list.add_line(line, number); !added)
      return at_line(path, number, added.error());
  }
  if (list.lines_.empty()) {
    return fail(ErrorCode::invalid_argument,
                "{}: it lists nothing; write one line of raw files for each inference", path);
  }
  return list;
}

TensorInfo InputList::as_stored(const TensorInfo& input) const {
  return type_ == InputType::native ? input : TensorInfo{.name = input.name, .shape = input.shape};
}

Status InputList::add_line(std::string_view text, int number) {
  std::vector<std::string> files = QTIQNN_TRY(files_by_input(text, inputs_));
  for (std::size_t index = 0; index < files.size(); ++index) {
    std::string& file = files[index];
    const std::string beside_list = path_in(folder_of(path_), file);
    if (!path_exists(file) && path_exists(beside_list)) file = beside_list;
    QTIQNN_TRY(check_size(file, inputs_[index]));
  }
  lines_.push_back({number, std::move(files)});
  return {};
}

Status InputList::check_size(const std::string& file, const TensorInfo& input) {
  const std::size_t size = QTIQNN_TRY(InputFile::open(file)).size();
  const TensorInfo stored = as_stored(input);
  const std::size_t whole = QTIQNN_TRY(byte_size(stored));
  if (lines_per_batch_ == 0) {
    const bool is_share = size > 0 && size < whole && whole % size == 0 && !input.shape.empty() &&
                          input.shape[0] % (whole / size) == 0;
    lines_per_batch_ = is_share ? whole / size : 1;
  }
  if (size * lines_per_batch_ == whole) return {};
  return fail(
      ErrorCode::invalid_argument, "{} has {} bytes, but input \"{}\" {} takes {} as raw {}{}",
      file, size, input.name, to_string(input.shape), whole / lines_per_batch_,
      to_string(stored.type),
      lines_per_batch_ > 1
          ? fmt::format(", with {} lines to a batch as the first file says", lines_per_batch_)
          : "");
}

std::size_t InputList::lines_in(std::size_t batch) const {
  return std::min(lines_per_batch_, lines_.size() - batch * lines_per_batch_);
}

Result<std::vector<Tensor>> InputList::load(std::size_t batch) const {
  std::vector<Tensor> tensors;
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    const TensorInfo& input = inputs_[index];
    Tensor tensor = QTIQNN_TRY(Tensor::allocate(as_stored(input)));
    const std::size_t share = tensor.bytes().size() / lines_per_batch_;
    for (std::size_t line = 0; line < lines_in(batch); ++line) {
      const InputFile file =
          QTIQNN_TRY(InputFile::open(lines_[batch * lines_per_batch_ + line].files[index]));
      QTIQNN_TRY(file.read(0, tensor.bytes().subspan(line * share, share)));
    }
    if (tensor.info() != input)
      tensor = QTIQNN_TRY(convert(tensor, input.type, input.quantization));
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

Error InputList::at_batch(std::size_t batch, const Error& error) const {
  return at_line(path_, lines_[batch * lines_per_batch_].number, error);
}

}  // namespace qtiqnn
