#include "tools/description_beside.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "models/description_file.h"
#include "runtime/base/errors.h"
#include "runtime/base/pending_file.h"
#include "runtime/base/read_file.h"
#include "tools/result_files.h"

namespace qtiqnn {
namespace {

/// An earlier file may have been edited, so one that differs is kept under another name.
Status write_text(const std::string& path, const std::string& text) {
  const Result<std::string> earlier = read_text_file(path);
  if (!earlier && earlier.error().code != ErrorCode::not_found) return earlier.error();
  if (earlier && *earlier != text) {
    QTIQNN_TRY(write_whole_file(path + ".old", std::as_bytes(std::span(*earlier))));
    fmt::print(stderr, "qtiqnn: warning: the earlier {0} is now {0}.old\n", path);
  }
  return write_whole_file(path, std::as_bytes(std::span(text)));
}

/// A key's value is the rest of its line.
Result<std::string> key_line(std::string_view key, const std::string& value) {
  if (value.find_first_of("\r\n") == std::string::npos) return fmt::format("{}={}\n", key, value);
  return fail(ErrorCode::invalid_argument, "a description cannot hold a {} with a line break", key);
}

}  // namespace

Result<std::vector<std::string>> write_descriptions_beside(
    const std::string& binary, const std::vector<DescribedGraph>& graphs) {
  const auto file_name = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::vector<std::string> names(graphs.size());
  std::ranges::transform(graphs, names.begin(), &DescribedGraph::name);
  const std::vector<std::string> stems = file_stems(names);
  std::vector<std::string> paths;
  for (const auto& [name, notes] : graphs) {
    const std::string stem = graphs.size() > 1 ? binary + "." + stems[paths.size()] : binary;
    std::string text = notes.description;
    if (graphs.size() > 1) {
      text += QTIQNN_TRY(key_line("model", file_name(binary)));
      text += QTIQNN_TRY(key_line("graph", name));
    }
    if (!notes.labels.empty()) {
      const std::string labels = stem + ".labels";
      QTIQNN_TRY(write_text(labels, fmt::format("{}\n", fmt::join(notes.labels, "\n"))));
      text += QTIQNN_TRY(key_line("labels-file", file_name(labels)));
    }
    paths.push_back(stem + std::string(description_extension));
    QTIQNN_TRY(write_text(paths.back(), text));
  }
  return paths;
}

}  // namespace qtiqnn
