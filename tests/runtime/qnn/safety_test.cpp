// Safety mode, on the cpu backend and on our provider as an NPU. docs/safety.md names these tests.

#include <cmath>
#include <fstream>
#include <future>
#include <limits>
#include <set>
#include <thread>

#include "tests/runtime/qnn/posed_npu.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

using std::chrono::milliseconds;

/// So long that a busy machine does not miss them.
constexpr SafetyOptions unhurried{std::chrono::minutes(2), std::chrono::minutes(2)};

KnownAnswerOptions answers_to(const Floats& x = {1, 2}, std::optional<double> tolerance = {}) {
  return {[x](const Graph&) { return std::vector{tensor_of({1, 2}, x)}; }, tolerance};
}

/// y = type(x, constants...).
Model one_node(std::string_view type, const Parameters& parameters,
               const std::vector<Floats>& constants = {}) {
  GraphBuilder builder("one", {test_ops()});
  std::vector<Value> inputs{builder.add_input({.name = "x", .shape = {1, 2}})};
  for (const Floats& values : constants)
    inputs.push_back(builder.add_constant(tensor_of({1, 2}, values)));
  builder.add_output("y", builder.add_node(type, inputs, parameters, "only"));
  return must(builder.build());
}

/// y = x, by way of the hook, in a form that QNN has.
Model through(Hook& hook) {
  return one_node("test.Hook", {{"hook", static_cast<double>(hook.address())}});
}

template <typename T>
std::string refusal_of(const Result<T>& result) {
  EXPECT_EQ(code_of(result), ErrorCode::not_permitted) << message_of(result);
  return message_of(result);
}

class Safety : public PosedNpu {
 protected:
  void TearDown() override {
    // What was left behind at a deadline ends by itself.
    releasing_until([] { return qnn_faults_live(nullptr) == 0; });
    PosedNpu::TearDown();
  }

  static bool releasing_until(bool (*is_done)()) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (!is_done() && std::chrono::steady_clock::now() < end) {
      qnn_faults_release();
      std::this_thread::sleep_for(milliseconds(1));
    }
    return is_done();
  }

  static Backend safe(std::string_view name, const SafetyOptions& options = unhurried) {
    return must(Backend::open(name, {.safety = options}));
  }

  static Backend safe_with_test_ops(const SafetyOptions& options = unhurried) {
    Backend backend = safe("cpu", options);
    must(backend.load_op_packages(test_ops_path() + ":test_ops:" + test_ops().sha256()));
    return backend;
  }

  std::string for_cpu(const Model& model = small_model(), const ContextOptions& options = {}) {
    std::string path = folder.path(model.name() + ".qctx");
    must(context_of({model}, options).save(path, {.known_answers = answers_to()}));
    return path;
  }

  std::string for_npu(const Model& model = small_model(), std::optional<double> tolerance = {}) {
    std::string path = folder.path(model.name() + ".bin");
    must(composed({model}).save(path, {.known_answers = answers_to({1, 2}, tolerance)}));
    return path;
  }

  /// Each backend's name, with the model prepared for it.
  std::map<std::string, std::string> for_both(const Model& model = small_model()) {
    return {{"cpu", for_cpu(model)}, {"htp", for_npu(model)}};
  }

  static std::vector<std::string> functions_called() {
    std::vector<std::string> names;
    std::istringstream record(qnn_faults_record());
    for (std::string line; std::getline(record, line);)
      names.push_back(line.substr(0, line.find(' ')));
    return names;
  }

  static Bytes content_of(const std::string& path) {
    Bytes bytes(std::filesystem::file_size(path));
    std::ifstream(path, std::ios::binary)
        .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
    return bytes;
  }

  static void flip_byte(const std::string& path, std::size_t from_end) {
    Bytes bytes = content_of(path);
    bytes.at(bytes.size() - from_end) ^= std::byte{1};
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
};

TEST_F(Safety, APreparedBinaryRunsInEitherMode) {
  for (const auto& [name, path] : for_both()) {
    EXPECT_EQ(run(must(safe(name).load(path))), small_result);
    EXPECT_EQ(run(must(must(open(name)).load(path))), small_result);
  }
}

TEST_F(Safety, NothingIsPreparedWhereItRuns) {
  const auto paths = for_both();
  const std::string plain = folder.path("plain.qctx");
  must(context_of({small_model()}).save(plain));
  start_record();
  for (const std::string name : {"cpu", "htp"}) {
    const Backend backend = safe(name);
    EXPECT_THAT(refusal_of(backend.create_context()), HasSubstr("load a compiled binary"));
    for (const std::string& path :
         {plain, std::string(QTIQNN_TEST_MODEL), paths.at(name == "cpu" ? "htp" : "cpu")}) {
      EXPECT_THAT(refusal_of(backend.load(path)),
                  AllOf(HasSubstr(path), HasSubstr("--backend " + name + " --safety")));
    }
    EXPECT_THAT(refusal_of(backend.load(paths.at(name), {}, {.defer_finalize = true})),
                HasSubstr("untested"));
    EXPECT_THAT(refusal_of(backend.load(paths.at(name), {}, {.persistent_binary = true})),
                HasSubstr("could change"));
  }
  EXPECT_EQ(qnn_faults_count("device_create"), 0U);
}

TEST_F(Safety, ATestedGraphDoesNotChange) {
  EXPECT_THAT(refusal_of(context_of({updatable_model()}).binary({.known_answers = answers_to()})),
              HasSubstr("no updatable tensor"));
  for (const auto& [name, path] : for_both()) {
    Context context = must(safe(name).load(path));
    EXPECT_THAT(refusal_of(context.apply_section({}, SectionKind::weights)),
                HasSubstr("changing a graph"));
  }
}

TEST_F(Safety, TheBinaryAndTheLibrariesAreOfOneSdk) {
  const std::string path = for_npu();
  const std::string elsewhere =
      std::filesystem::path(QTIQNN_PROVIDER).parent_path() / "libQnnSystem.so";
  const Backend mixed =
      must(Backend::open("htp", {.system_library = elsewhere, .safety = unhurried}));
  EXPECT_THAT(refusal_of(mixed.load(path)), HasSubstr("from one SDK"));

  rules("binaries id=v2.46.0.260501");
  EXPECT_EQ(run(must(npu().load(path))), small_result);
  const Error older = error_of(safe("htp").load(path));
  EXPECT_EQ(older.code, ErrorCode::binary_version);
  EXPECT_THAT(older.message, AllOf(HasSubstr("QAIRT 2.46.0"), HasSubstr("QAIRT 2.47.0")));
}

TEST_F(Safety, TheBinaryIsForThisVeryDevice) {
  const std::string path = for_npu();
  // A backend reads the platform as it opens, and the newest rule is what a binary then tells.
  const Backend backend = safe("htp");
  for (const std::string other : {"htp arch=73 soc=52", "htp arch=75 soc=43"}) {
    rules(other);
    EXPECT_THAT(message_of(backend.load(path)), HasSubstr("but this is SoC model 43 with a v73"));
  }
  rules("htp arch=73 soc=43; binaries version=2");
  EXPECT_THAT(message_of(backend.load(path)), HasSubstr("does not say which SoC"));
  EXPECT_EQ(qnn_faults_count("context_create_from_binary"), 0U);
}

TEST_F(Safety, WeightsAreNeverPackedAgain) {
  const std::string path = folder.path("other.qctx");
  must(context_of({small_model()})
           .save(path, {.targets = {{foreign_set()}}, .known_answers = answers_to()}));
  EXPECT_EQ(run(must(cpu().load(path))), small_result);
  EXPECT_THAT(message_of(safe("cpu").load(path)),
              HasSubstr("the same kernels, precision and build"));
}

TEST_F(Safety, AWrongAnswerFailsTheLoad) {
  const std::string path = for_npu();
  rules("garble times=1");
  const Error error = error_of(safe("htp").load(path));
  EXPECT_EQ(error.code, ErrorCode::execution_failed);
  // 0.001 of 17.
  EXPECT_THAT(error.message, AllOf(HasSubstr("fails its known-answer test"),
                                   HasSubstr("is 4.25, and not within 0.017 of 17")));
  EXPECT_EQ(run(must(safe("htp").load(path))), small_result);
}

TEST_F(Safety, TheToleranceIsAPartOfTheLargestAnswer) {
  // The first of y = [1, 10] becomes a quarter, so it is off by 0.075 of the largest.
  const Model model = one_node("Binary", {{"kind", "multiply"}}, {{1, 5}});
  for (const auto& [tolerance, passes] : {std::pair{0.076, true}, {0.074, false}}) {
    const std::string path = for_npu(model, tolerance);
    rules("garble times=1");
    EXPECT_EQ(safe("htp").load(path).ok(), passes) << tolerance;
  }
}

TEST_F(Safety, ATestThatCouldNotFailIsNotMade) {
  const Context context = context_of({one_node("Activation", {{"kind", "relu"}})});
  EXPECT_THAT(message_of(context.binary({.known_answers = answers_to({-1, -2})})),
              HasSubstr("all zeros"));
  EXPECT_THAT(message_of(context.binary({.known_answers = answers_to({1, 2}, 1)})),
              HasSubstr("below 1"));
  EXPECT_THAT(message_of(context.binary({.known_answers = answers_to({1, INFINITY})})),
              HasSubstr("infinite"));
}

TEST_F(Safety, ADamagedOrMismatchedFileIsRefusedUnread) {
  const std::string ours = for_cpu();
  flip_byte(ours, 20);
  EXPECT_THAT(message_of(safe("cpu").load(ours)),
              HasSubstr("section safe of graph 0 fails its checksum"));

  const std::string path = for_npu();
  const std::string other = for_npu(small_model("other"));
  start_record();
  const Backend backend = safe("htp");
  EXPECT_THAT(message_of(backend.load(path, {}, {.safety_record = other + ".safety"})),
              HasSubstr("made for another binary"));
  flip_byte(path, 20);
  EXPECT_THAT(message_of(backend.load(path)), HasSubstr("the binary is damaged"));
  flip_byte(other + ".safety", 20);
  EXPECT_THAT(message_of(backend.load(other)), HasSubstr("the safety record is damaged"));
  std::filesystem::remove(other + ".safety");
  EXPECT_THAT(refusal_of(backend.load(other)), HasSubstr("there is no " + other + ".safety"));
  EXPECT_EQ(qnn_faults_count("system_context_create"), 0U);
}

TEST_F(Safety, ABinaryInMemoryIsHeldToTheSame) {
  EXPECT_EQ(run(must(safe("cpu").load_binary(content_of(for_cpu())))), small_result);
  EXPECT_EQ(code_of(safe("cpu").validate_binary(must(context_of({small_model()}).binary()))),
            ErrorCode::not_permitted);

  const std::string path = for_npu();
  Bytes padded = content_of(path);
  padded.resize(padded.size() + 100);
  EXPECT_THAT(message_of(safe("htp").load_binary(padded)), HasSubstr("safety_record"));
  EXPECT_EQ(run(must(safe("htp").load_binary(padded, {.safety_record = path + ".safety"}))),
            small_result);
}

TEST_F(Safety, ABinaryFromOtherToolsGetsARecordAndAWarning) {
  const std::string path = folder.path("theirs.bin");
  must(composed({small_model(), small_model("other")}).save(path));
  const Bytes before = content_of(path);
  must(npu().write_safety_record(path, answers_to()));
  EXPECT_EQ(content_of(path), before);

  std::vector<std::string> lines;
  const auto keep = [&](LogLevel /*level*/, std::string_view line) { lines.emplace_back(line); };
  start_record();
  const Context context =
      must(must(Backend::open("htp", {.log = keep, .safety = unhurried})).load(path));
  EXPECT_EQ(qnn_faults_count("graph_execute"), 2U);
  EXPECT_THAT(lines, AllOf(SizeIs(2), Each(HasSubstr("operators have not been checked"))));
}

TEST_F(Safety, OnlyTheUnsignedDomainIsOpened) {
  const std::string path = for_npu();
  start_record();
  const auto in = [](const std::string& domain) {
    return ContextOptions{
        .custom = {{"config", R"({"devices": [{"pd_session": ")" + domain + "\"}]}"}}};
  };
  EXPECT_THAT(refusal_of(safe("htp").load(path, {}, in("signed"))),
              HasSubstr("unsigned process domain"));
  must(safe("htp").load(path, {}, in("unsigned")));
  EXPECT_THAT(calls("device_create"), ElementsAre(Not(HasSubstr("signed_domain"))));
}

TEST_F(Safety, AnOpPackageNeedsItsChecksum) {
  const std::string package = test_ops_path() + ":test_ops";
  const std::string path = for_cpu();
  for (const std::string name : {"cpu", "htp"}) {
    Backend backend = safe(name);
    EXPECT_THAT(refusal_of(backend.load_op_packages(package)), HasSubstr("needs its SHA-256"));
    EXPECT_EQ(code_of(backend.load_op_packages(package + ":" + std::string(64, '0'))),
              ErrorCode::invalid_binary);
    EXPECT_THAT(refusal_of(backend.register_op_package(test_ops())), HasSubstr("SHA-256"));
    EXPECT_THAT(refusal_of(backend.load(path, {.op_packages = {test_ops()}})),
                HasSubstr("SHA-256"));
    must(backend.load_op_packages(package + ":" + test_ops().sha256()));
  }
}

TEST_F(Safety, OnlyListedCallsAreMade) {
  const std::set<std::string> listed{"backend_create",
                                     "backend_free",
                                     "backend_get_build_id",
                                     "backend_register_op_package",
                                     "device_create",
                                     "device_free",
                                     "device_get_platform",
                                     "device_free_platform",
                                     "context_create_from_binary",
                                     "context_free",
                                     "graph_execute",
                                     "graph_retrieve",
                                     "memory_register",
                                     "memory_deregister",
                                     "signal_create",
                                     "signal_free",
                                     "signal_trigger",
                                     "system_context_create",
                                     "system_context_free",
                                     "system_context_get_metadata",
                                     "system_context_get_binary_info"};
  const std::string path = for_npu();
  start_record();
  {
    Backend backend = safe("htp");
    must(backend.set_log_level(LogLevel::debug));
    EXPECT_THAT(
        refusal_of(backend.load(path, {}, {.performance_profile = PerformanceProfile::burst})),
        HasSubstr("burst"));
    Context context = must(backend.load(path));
    EXPECT_THAT(refusal_of(context.set_performance(PerformanceProfile::burst)), HasSubstr("burst"));
    EXPECT_THAT(refusal_of(backend.load(path, {}, {.share_scratch_with = &context})),
                HasSubstr("spill-fill"));
    Graph graph = must(context.graph());
    EXPECT_THAT(refusal_of(graph.set_vtcm_retention(true)), HasSubstr("VTCM"));
    must(context.memory_needs());
    const SharedMemory memory(8);
    const std::vector inputs{must(context.register_memory({memory.fd()}, graph.inputs()[0]))};
    Profile profile{ProfilingLevel::detailed};
    must(graph.execute(inputs, must(graph.allocate_outputs()), {.profile = &profile}));
    must(graph.execute_async(inputs, must(graph.allocate_outputs()), [](const Status&) {}));
    must(context.wait_until_idle());
  }
  std::vector<std::string> called = functions_called();
  EXPECT_EQ(std::ranges::count(called, "graph_execute"), 3);
  EXPECT_EQ(std::ranges::count(called, "memory_register"), 1);
  // The remote_ calls are FastRPC's, and no part of QNN.
  std::erase_if(called, [&](const std::string& name) {
    return listed.contains(name) || name.starts_with("remote_");
  });
  EXPECT_THAT(called, IsEmpty());
}

TEST_F(Safety, CallsComeInTheDocumentedOrder) {
  const std::string path = for_npu();
  start_record();
  {
    Backend backend = safe("htp");
    must(backend.load_op_packages(test_ops_path() + ":test_ops:CPU:" + test_ops().sha256()));
    EXPECT_EQ(run(must(backend.load(path))), small_result);
  }
  std::vector<std::string> called = functions_called();
  std::erase_if(called, [](const std::string& name) {
    return name.starts_with("signal_") || name.ends_with("_platform") || name.ends_with("build_id");
  });
  EXPECT_THAT(called, ElementsAre("backend_create", "device_create", "backend_register_op_package",
                                  "system_context_create", "system_context_get_metadata",
                                  "system_context_free", "context_create_from_binary",
                                  "graph_retrieve", "graph_execute", "graph_execute",
                                  "context_free", "device_free", "backend_free"));
}

TEST_F(Safety, AnUnlistedOperatorIsRefused) {
  const Model product = one_node("Reduce", {{"kind", "product"}, {"axes", Integers{1}}});
  const std::string path = folder.path("product");
  for (const Context& context : {context_of({product}), composed({product})}) {
    EXPECT_THAT(refusal_of(context.save(path, {.known_answers = answers_to()})),
                AllOf(HasSubstr("\"only\""), HasSubstr("ReduceProd")));
    EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  }
}

TEST_F(Safety, EachCallOfALoadHasTheDeadline) {
  const std::string path = for_npu();
  const Backend backend = safe("htp");
  for (const std::string function :
       {"device_create", "system_context_get_metadata", "context_create_from_binary",
        "graph_retrieve", "graph_execute"}) {
    start_record();
    rules("stall " + function);
    // On a busy machine the deadline may come before that call does.
    for (milliseconds deadline(50); qnn_faults_count(function.c_str()) == 0; deadline *= 2) {
      const Error error = error_of(backend.load(path, {}, {}, {.deadline = deadline}));
      ASSERT_EQ(error.code, ErrorCode::timed_out) << function;
      EXPECT_THAT(error.message, HasSubstr(path));
    }
  }
}

TEST_F(Safety, OpeningHasTheDeadline) {
  rules("stall backend_create");
  for (milliseconds deadline(50); qnn_faults_count("backend_create") == 0; deadline *= 2)
    ASSERT_EQ(code_of(Backend::open("htp", {.safety = SafetyOptions{deadline}})),
              ErrorCode::timed_out);
  // What it opens too late is freed.
  EXPECT_TRUE(releasing_until([] { return qnn_faults_count("backend_free") > 0; }));
}

TEST_F(Safety, FreeingDoesNotWaitForEver) {
  std::optional backend = safe("htp");
  rules("stall backend_free");
  backend.reset();
  EXPECT_TRUE(qnn_faults_wait_for_hangs(1, 60'000));
}

TEST_F(Safety, AnExecutionHasADeadlineUnasked) {
  const SafetyOptions hurried{unhurried.load_deadline, milliseconds(20)};
  const Graph on_npu = must(must(safe("htp", hurried).load(for_npu())).graph());
  rules("hang");
  EXPECT_EQ(code_of(on_npu.execute({{"x", tensor_of({1, 2}, {1, 2})}})), ErrorCode::timed_out);

  // Its one step cannot be stopped, and succeeds too late.
  Hook slow{[](Hook* /*self*/, float /*first*/) -> const char* {
    std::this_thread::sleep_for(milliseconds(40));
    return nullptr;
  }};
  const Graph on_cpu = must(must(safe_with_test_ops(hurried).load(for_cpu(through(slow)))).graph());
  const TensorMap inputs{{"x", tensor_of({1, 2}, {1, 2})}};
  EXPECT_EQ(code_of(on_cpu.execute(inputs)), ErrorCode::timed_out);
  must(on_cpu.execute(inputs, {.deadline = unhurried.execution_deadline}));
  EXPECT_EQ(code_of(Backend::open("cpu", {.safety = SafetyOptions{.execution_deadline = {}}})),
            ErrorCode::invalid_argument);
}

TEST_F(Safety, TheProcessHasOnePriority) {
  const std::string path = for_cpu();
  const Graph ordinary = finalized(small_model());
  const TensorMap inputs{{"x", tensor_of({1, 2}, {1, 2})}};
  {
    Context context = must(safe("cpu").load(path, {}, {.priority = Priority::high}));
    must(safe("cpu").load(path, {}, {.priority = Priority::high}));
    EXPECT_THAT(refusal_of(safe("cpu").load(path)),
                HasSubstr("the priority high, so nothing in this process may have normal"));
    EXPECT_EQ(code_of(context.set_priority(Priority::low)), ErrorCode::not_permitted);
    EXPECT_EQ(code_of(must(context.graph()).set_priority(Priority::low)), ErrorCode::not_permitted);
    ContextOptions lower = context.options();
    lower.priority = Priority::low;
    EXPECT_EQ(code_of(context.reconfigure(lower)), ErrorCode::not_permitted);
    EXPECT_EQ(code_of(cpu().create_context()), ErrorCode::not_permitted);
    EXPECT_EQ(code_of(ordinary.execute(inputs)), ErrorCode::not_permitted);
    EXPECT_EQ(run(context), small_result);
  }
  EXPECT_EQ(run(ordinary), small_result);
}

TEST_F(Safety, AGraphTakesOneKindOfCallAtATime) {
  Gate gate;
  // For its known answer, as it is made and as it is tested.
  gate.open(2);
  const Context context = must(safe_with_test_ops().load(for_cpu(through(gate))));
  const Graph graph = must(context.graph());
  const std::vector inputs{tensor_of({1, 2}, {1, 2})};
  const auto now = [&] { return graph.execute(inputs, must(graph.allocate_outputs())); };
  const auto later = [&] {
    return graph.execute_async(inputs, must(graph.allocate_outputs()),
                               [](const Status& done) { EXPECT_TRUE(done); });
  };

  must(later());
  must(later());
  EXPECT_THAT(refusal_of(now()), HasSubstr("at once"));
  gate.open(2);
  must(context.wait_until_idle());

  std::future<Status> waiting = std::async(std::launch::async, now);
  gate.wait_for_arrivals(5);
  EXPECT_THAT(refusal_of(later()), HasSubstr("at once"));
  gate.open(2);
  must(waiting.get());
  must(later());
  must(context.wait_until_idle());
}

TEST_F(Safety, NothingFallsBack) {
  const std::string path = for_npu();
  EXPECT_THAT(refusal_of(Backend::open("auto", {.safety = unhurried})), HasSubstr("htp or cpu"));
  EXPECT_THAT(refusal_of(Backend::open(QTIQNN_PROVIDER, {.safety = unhurried})),
              HasSubstr("htp or cpu"));

  const Graph graph = must(must(safe("htp").load(path)).graph());
  qnn_faults_restart(false);
  for (int attempt = 0; attempt < 2; ++attempt) {
    const Error error = error_of(graph.execute({{"x", tensor_of({1, 2}, {1, 2})}}));
    EXPECT_THAT(error.message, HasSubstr("the NPU has restarted"));
    EXPECT_EQ(error.native_code, 1007);
  }
  EXPECT_EQ(qnn_faults_count("context_create_from_binary"), 1U);
  EXPECT_EQ(run(must(safe("htp").load(path))), small_result);
}

TEST_F(Safety, NanOrAnInfinityIsAnError) {
  for (const auto& [name, path] : for_both(one_node("Unary", {{"kind", "log"}}))) {
    const Graph graph = must(must(safe(name).load(path)).graph());
    const auto log_of = [&](float a, float b) {
      return graph.execute({{"x", tensor_of({1, 2}, {a, b})}});
    };
    EXPECT_THAT(message_of(log_of(1, -1)), HasSubstr("element 1 of output \"y\" is NaN"));
    EXPECT_THAT(message_of(log_of(0, 1)), HasSubstr("element 0 of output \"y\" is infinite"));
    must(log_of(1, std::numeric_limits<float>::max()));
  }
}

TEST_F(Safety, AHalfThatOverflowsIsAnError) {
  GraphBuilder builder("half");
  builder.add_output("y", builder.store_as(builder.add_input({.name = "x", .shape = {1, 2}}),
                                           {.type = DataType::float16, .shape = {1, 2}}));
  const Graph graph = must(must(safe("cpu").load(for_cpu(must(builder.build())))).graph());
  must(graph.execute({{"x", tensor_of({1, 2}, {65504, -65504})}}));
  EXPECT_THAT(message_of(graph.execute({{"x", tensor_of({1, 2}, {1, -70000})}})),
              HasSubstr("element 1 of output \"y\" is infinite"));
}

}  // namespace
}  // namespace qtiqnn::test
