#include "models/context_cache.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "models/loaded_model.h"
#include "runtime/base/read_file.h"
#include "tests/support/onnx_writer.h"
#include "tests/support/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::int64_t side = 512;
constexpr std::uint64_t weight_bytes = side * side * sizeof(float);

/// Each output is the sum of the inputs, times `weight`.
std::string product_model(float weight) {
  return OnnxWriter()
      .input("x", {1, side})
      .constant("w", {side, side}, std::vector(side * side, weight))
      .node("MatMul", {"x", "w"}, "y")
      .output("y", {1, side})
      .bytes();
}

float weight_of(const LoadedModel& model) {
  const std::vector<Tensor> inputs = must(model.graph.allocate_inputs());
  inputs[0].values<float>()[0] = 1;
  return must(model.graph.execute({{"x", inputs[0]}}))[0].values<float>()[0];
}

/// A field of /proc/self/smaps, in bytes, over the mappings of files in a folder.
std::uint64_t mapped(const std::string& folder, const std::string& field) {
  std::ifstream maps("/proc/self/smaps");
  std::uint64_t total = 0;
  bool counts = false;
  for (std::string line; std::getline(maps, line);) {
    if (line.find('-') < line.find(':')) counts = line.find(folder) != std::string::npos;
    if (counts && line.starts_with(field + ":"))
      total += 1024 * std::stoull(line.substr(field.size() + 1));
  }
  return total;
}

class Cache : public testing::Test {
 protected:
  LoadedModel load(const std::string& path, std::optional<InstructionSet> set = {},
                   Precision precision = Precision::full) {
    log.clear();
    const Backend backend = must(Backend::open(
        "cpu", {[this](LogLevel, std::string_view line) { log += line; }, LogLevel::info}));
    const ModelSource source = must(ModelSource::resolve(path));
    return must(
        load_model(source, *source.description(), backend,
                   {.cache = ContextCache(cache, capacity),
                    .context = {.threads = 1, .instruction_set = set, .precision = precision}}));
  }

  /// Whether the last load finalized the graph only from packed weights.
  bool was_a_hit() const { return log.find("weights, and") == std::string::npos; }

  std::string model(const std::string& name, float weight) const {
    return folder.write(name, product_model(weight));
  }

  std::vector<fs::path> contexts() const {
    std::vector<fs::path> paths;
    for (const auto& entry : fs::directory_iterator(cache)) {
      if (entry.path().extension() != ".digest") paths.push_back(entry);
    }
    return paths;
  }

  const TemporaryFolder folder;
  std::string cache = folder.path("cache");
  std::uint64_t capacity = 100 * weight_bytes;
  std::string log;
};

TEST_F(Cache, IsKeyedByContentAndKernelsAndNotByPath) {
  EXPECT_EQ(weight_of(load(model("a.onnx", 2))), 2);
  EXPECT_FALSE(was_a_hit());
  EXPECT_EQ(weight_of(load(model("b.onnx", 2))), 2);
  EXPECT_TRUE(was_a_hit());
  load(folder.path("a.onnx"), supported_instruction_sets().back());
  EXPECT_FALSE(was_a_hit());
  EXPECT_THAT(contexts(), SizeIs(2));
}

TEST_F(Cache, KeepsAContextForEachPrecision) {
  const std::string path = model("a.onnx", 2);
  for (const bool is_cached : {false, true}) {
    for (const Precision precision : {Precision::full, Precision::fast}) {
      EXPECT_EQ(load(path, {}, precision).context.options().precision, precision);
      EXPECT_EQ(was_a_hit(), is_cached);
    }
  }
}

TEST_F(Cache, NoticesAnotherModelOfTheSameSizeAndTimeAtTheSamePath) {
  const std::string path = model("a.onnx", 2);
  const auto time = fs::last_write_time(path);
  // Long enough for the file's digest to be remembered.
  usleep(100'000);
  load(path);
  model("a.onnx", 3);
  fs::last_write_time(path, time);
  EXPECT_EQ(weight_of(load(path)), 3);
}

TEST_F(Cache, LetsTheLeastRecentlyUsedGoAndLeavesOtherFiles) {
  capacity = 5 * weight_bytes / 2;
  const std::string notes = folder.write("cache/notes.qctx", "mine");
  const LoadedModel evicted = load(model("b.onnx", 2));
  for (const float weight : {1.F, 3.F}) {
    // The clock of file times is coarse.
    usleep(20'000);
    load(model("a.onnx", weight));
  }
  EXPECT_THAT(contexts(), SizeIs(3));
  EXPECT_TRUE(fs::exists(notes));
  EXPECT_EQ(weight_of(evicted), 2);
  load(model("a.onnx", 1));
  EXPECT_TRUE(was_a_hit());
  load(folder.path("b.onnx"));
  EXPECT_FALSE(was_a_hit());
}

TEST_F(Cache, ReplacesAFileThatWasDamaged) {
  const std::string path = model("a.onnx", 2);
  load(path);
  std::fstream(contexts().at(0)).seekp(-1000, std::ios::end) << "damage";
  EXPECT_EQ(weight_of(load(path)), 2);
  EXPECT_THAT(log, HasSubstr("fails its checksum"));
  load(path);
  EXPECT_TRUE(was_a_hit());
}

TEST_F(Cache, ReplacesAFileThatWasCutEmptiedOrZeroedAndAnyDamagedDigest) {
  const std::string path = model("a.onnx", 2);
  // Long enough for the file's digest to be remembered.
  usleep(100'000);
  for (const double kept : {0.0, 0.001, 0.5, 0.999}) {
    for (const bool is_refilled : {false, true}) {
      load(path);
      for (const auto& entry : fs::directory_iterator(cache)) {
        const std::uintmax_t size = fs::file_size(entry);
        fs::resize_file(entry, static_cast<std::uintmax_t>(kept * static_cast<double>(size)));
        if (is_refilled) fs::resize_file(entry, size);
      }
      EXPECT_EQ(weight_of(load(path)), 2);
      EXPECT_FALSE(was_a_hit()) << kept;
      load(path);
      EXPECT_TRUE(was_a_hit());
    }
  }
}

TEST_F(Cache, WhatAKilledProcessLeftGoesWhenRoomIsNeeded) {
  capacity = 3 * weight_bytes / 2;
  const std::string left =
      folder.write("cache/.qtiqnn-77-0badf00d", std::string(weight_bytes, 'x'));
  load(model("a.onnx", 2));
  EXPECT_FALSE(fs::exists(left));
}

TEST_F(Cache, AModelInUseOutlivesItsFileAndTheFolder) {
  const std::string path = model("a.onnx", 2);
  const LoadedModel cached = load(path);
  fs::remove_all(std::exchange(cache, "/proc/read-only"));
  const LoadedModel uncached = load(path);
  const auto weights = [&] { return std::pair(weight_of(cached), weight_of(uncached)); };
  model("a.onnx", 3);
  EXPECT_EQ(weights(), std::pair(2.F, 2.F));
  fs::resize_file(path, 0);
  EXPECT_EQ(weights(), std::pair(2.F, 2.F));
}

TEST_F(Cache, AModelThatChangesWhileItLoadsIsAnErrorEvenIfTheNewOneIsCached) {
  load(model("b.onnx", 3));
  const ModelSource source = must(ModelSource::resolve(model("a.onnx", 2)));
  fs::rename(folder.path("b.onnx"), folder.path("a.onnx"));
  EXPECT_THAT(
      message_of(load_model(source, *source.description(), must(Backend::open("cpu")),
                            {.cache = ContextCache(cache, capacity), .context = {.threads = 1}})),
      HasSubstr("a.onnx changed while it was being loaded"));
}

TEST_F(Cache, CostsOnlyTimeIfItCannotBeWrittenOrIsTooSmall) {
  const std::string path = model("a.onnx", 2);
  capacity = weight_bytes / 2;
  EXPECT_EQ(weight_of(load(path)), 2);
  EXPECT_THAT(contexts(), IsEmpty());
  cache = "/proc/read-only";
  EXPECT_EQ(weight_of(load(path)), 2);
}

TEST_F(Cache, CostsOnlyTimeAndLeavesNoPartIfTheDiskFills) {
  const std::string path = model("a.onnx", 2);
  const auto on_a_small_disk = [&] {
    const rlimit limit{weight_bytes / 2, weight_bytes / 2};
    setrlimit(RLIMIT_FSIZE, &limit);
    _exit(static_cast<int>(weight_of(load(path))));
  };
  EXPECT_EXIT(on_a_small_disk(), testing::ExitedWithCode(2), "");
  EXPECT_THAT(contexts(), IsEmpty());
}

TEST_F(Cache, ProcessesThatStartTogetherLeaveOneFile) {
  const std::string path = model("a.onnx", 2);
  constexpr int processes = 6;
  for (int i = 0; i < processes; ++i) {
    if (fork() == 0) _exit(static_cast<int>(weight_of(load(path))));
  }
  for (int i = 0, status = 0; i < processes; ++i) {
    wait(&status);
    EXPECT_TRUE(testing::ExitedWithCode(2)(status));
  }
  EXPECT_THAT(contexts(), SizeIs(1));
}

TEST_F(Cache, TwoProcessesShareTheWeightsPages) {
  const std::string path = model("a.onnx", 2);
  const LoadedModel own = load(path);
  weight_of(own);
  EXPECT_GE(mapped(cache, "Pss"), weight_bytes);

  // A fork does not fill in the pages of a mapped file, so the child has only those that it loads.
  const auto in_another_process = [&] {
    const LoadedModel other = load(path);
    weight_of(other);
    const bool shares =
        mapped(cache, "Rss") >= weight_bytes && mapped(cache, "Pss") < 0.6 * weight_bytes;
    _exit(shares ? 0 : 1);
  };
  EXPECT_EXIT(in_another_process(), testing::ExitedWithCode(0), "");
}

TEST(CacheSettings, ComeFromTheEnvironment) {
  setenv("QTIQNN_CACHE_MB", "0", 1);
  EXPECT_FALSE(must(ContextCache::from_environment()).has_value());
  setenv("QTIQNN_CACHE_MB", "lots", 1);
  EXPECT_THAT(message_of(ContextCache::from_environment()), HasSubstr("QTIQNN_CACHE_MB"));
  unsetenv("QTIQNN_CACHE_MB");
}

}  // namespace
}  // namespace qtiqnn::test
