#pragma once

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "tests/provider/faults.h"
#include "tests/runtime/core/small_models.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// Our provider under the fault layer, posing as an NPU that has floats. Whatever a test has done,
/// it must leave none of the library's objects.
class PosedNpu : public testing::Test {
 protected:
  void SetUp() override {
    setenv("QTIQNN_QNN_PATH", std::filesystem::path(QTIQNN_FAULTY).parent_path().c_str(), 1);
    start_record();
  }

  void TearDown() override { EXPECT_EQ(qnn_faults_live(nullptr), 0U) << qnn_faults_record(); }

  static void rules(const std::string& text) { ASSERT_TRUE(qnn_faults_add(text.c_str())); }

  /// Forgets the calls and the test's own rules so far.
  static void start_record() {
    qnn_faults_reset();
    rules("htp arch=73 soc=43 vtcm=8; build id=v2.47.0.260601");
  }

  Result<Backend> open(std::string_view name) {
    const auto keep = [this](LogLevel level, std::string_view line) {
      const std::lock_guard lock(mutex_);
      if (level == LogLevel::warning) warnings_.emplace_back(line);
    };
    return Backend::open(name, {keep});
  }
  Backend npu() { return must(open("htp")); }

  Context composed(const std::vector<Model>& models, ContextOptions options = {}) {
    options.savable = true;
    Context context = must(npu().create_context(options));
    for (const Model& model : models) must(context.add_graph(model));
    must(context.finalize());
    return context;
  }
  Graph small_graph(const ContextOptions& options = {}) {
    return must(composed({small_model()}, options).graph());
  }
  Bytes small_binary() { return must(composed({small_model()}).binary()); }

  /// The record's lines for one function.
  static std::vector<std::string> calls(const std::string& function) {
    std::vector<std::string> lines;
    std::istringstream record(qnn_faults_record());
    for (std::string line; std::getline(record, line);) {
      if (line.starts_with(function + " ")) lines.push_back(line);
    }
    return lines;
  }

  std::vector<std::string> warnings() {
    const std::lock_guard lock(mutex_);
    return warnings_;
  }

  TemporaryFolder folder;

 private:
  std::mutex mutex_;
  std::vector<std::string> warnings_;  // guarded by mutex_
};

/// What `run` gives for `small_model`: [1, 2] * [[1, 2], [3, -4]] + [10, 1].
inline const Floats small_result{17, -5};

}  // namespace qtiqnn::test
