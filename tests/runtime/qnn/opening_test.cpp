#include <qtiqnn/network.h>

#include <algorithm>

#include "tests/runtime/qnn/posed_npu.h"

namespace qtiqnn::test {
namespace {

using Opening = PosedNpu;

TEST_F(Opening, TheBackendTellsWhatItIs) {
  const Backend backend = npu();
  EXPECT_EQ(backend.name(), "htp");
  EXPECT_EQ(backend.version(), "2.47.0");
  EXPECT_THAT(backend.library(), testing::EndsWith("/libQnnHtp.so"));
  EXPECT_THAT(backend.system_library(), testing::EndsWith("/libQnnSystem.so"));
  EXPECT_FALSE(backend.is_emulated());
  EXPECT_EQ(backend.devices().at(0).name, "Hexagon v73, SoC model 43");
}

TEST_F(Opening, CallsComeInQnnsOrderAndAreUndoneInReverse) {
  const Bytes binary = small_binary();
  const std::size_t before = std::string_view(qnn_faults_record()).size();
  EXPECT_EQ(run(must(npu().load_binary(binary))), small_result);
  const std::string record = std::string(qnn_faults_record()).substr(before - 1);
  std::vector<std::size_t> places;
  for (const std::string call :
       {"log_create", "backend_create", "device_create", "context_create_from_binary",
        "graph_retrieve", "graph_execute_async", "context_free", "device_free", "backend_free",
        "log_free"}) {
    places.push_back(record.find("\n" + call + " "));
  }
  EXPECT_THAT(places, Each(Not(std::string::npos))) << record;
  EXPECT_TRUE(std::ranges::is_sorted(places)) << record;
}

TEST_F(Opening, AnOlderTableIsNotReadPastItsEnd) {
  rules("api version=2.20.0");
  const Bytes binary = small_binary();
  Context context = must(npu().load_binary(binary));
  EXPECT_EQ(run(context), small_result);
  EXPECT_EQ(code_of(context.apply_section(binary, SectionKind::weights)), ErrorCode::unsupported);
}

TEST_F(Opening, AnotherMajorVersionIsRefused) {
  rules("api version=3.0.0");
  EXPECT_THAT(message_of(open("htp")), HasSubstr("has QNN API 3.0.0"));
}

TEST_F(Opening, EachWrongLibraryHasItsError) {
  EXPECT_THAT(message_of(open("npu")), HasSubstr("choose auto, cpu, htp or gpu"));
  EXPECT_THAT(message_of(open("gpu")), AllOf(HasSubstr("libQnnGpu.so"), HasSubstr("doctor")));
  EXPECT_EQ(code_of(open(folder.path("none.so"))), ErrorCode::not_found);
  EXPECT_EQ(code_of(open(folder.write("text.so", "text"))), ErrorCode::invalid_binary);
  EXPECT_EQ(code_of(open(test_ops_path())), ErrorCode::missing_symbol);
  EXPECT_EQ(code_of(Backend::open("htp", {.system_library = test_ops_path()})),
            ErrorCode::missing_symbol);
}

TEST_F(Opening, ADeviceThatFailsNamesTheLikelyCausesAndQuotesTheLog) {
  for (const std::string code : {"14001", "1008"}) {
    rules("fail device_create times=1 code=" + code + " log=Failed to load skel");
    Graph graph = must(must(npu().create_context()).add_graph(small_model()));
    const Error error = error_of(graph.finalize());
    EXPECT_EQ(std::to_string(error.native_code), code);
    EXPECT_THAT(error.message, AllOf(HasSubstr("Failed to load skel"), HasSubstr("qtiqnn doctor"),
                                     HasSubstr("ADSP_LIBRARY_PATH"), HasSubstr("fastrpc")));
    must(graph.finalize());
  }
}

TEST_F(Opening, AutoTakesAnNpuOnlyIfItsDeviceOpens) {
  EXPECT_EQ(must(open("auto")).name(), "htp");
  rules("fail device_create code=14001");
  EXPECT_EQ(must(open("auto")).name(), "cpu");
}

TEST_F(Opening, ANetworkOnAutoGoesOnWithTheCpuIfTheNpuRefusesIt) {
  const std::string path = folder.path("small.qctx");
  must(context_of({small_model()}).save(path));
  EXPECT_EQ(run(must(Network::open(path, {.backend = "auto"})).context()), small_result);
  EXPECT_EQ(qnn_faults_count("graph_execute_async"), 1U);
  rules("fail backend_validate_op code=3110 log=no such kernel");
  EXPECT_EQ(run(must(Network::open(path, {.backend = "auto"})).context()), small_result);
  EXPECT_EQ(qnn_faults_count("graph_execute_async"), 1U);
  EXPECT_THAT(message_of(Network::open(path, {.backend = "htp"})),
              AllOf(HasSubstr("\"product\""), HasSubstr("no such kernel")));
}

TEST_F(Opening, TheGeneratorsConfigReachesTheDeviceTheContextAndTheGraph) {
  folder.write("htp.json", R"({
    "graphs": [{"graph_names": ["small"], "vtcm_mb": 4, "O": 3, "hvx_threads": 2, "dlbc": 1}],
    "devices": [{"soc_id": 52, "dsp_arch": "v73", "pd_session": "unsigned", "colour": 1}]})");
  const std::string config = folder.write("main.json", R"({
    "backend_extensions": {"shared_library_path": "x.so", "config_file_path": "htp.json"},
    "context_configs": {"context_priority": "high"}})");
  const Context context =
      composed({small_model(), small_model("other")}, {.custom = {{"config", config}}});
  EXPECT_EQ(context.options().priority, Priority::high);
  const auto for_both_graphs = [](const char* text) {
    return ElementsAre(HasSubstr(text), HasSubstr(text));
  };
  EXPECT_THAT(calls("device_create"), for_both_graphs("soc_model=52 architecture=73"));
  EXPECT_THAT(calls("context_create"), for_both_graphs("priority=200"));
  EXPECT_THAT(calls("graph_create"),
              ElementsAre(HasSubstr("optimization=3 compression=1 vtcm_mb=4 hvx_threads=2"),
                          Not(HasSubstr("vtcm_mb"))));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("\"colour\"")));
}

TEST_F(Opening, FastPrecisionAsksForFp16WhereTheNpuHasItAndTheConfigAllows) {
  const ContextOptions full{.custom = {{"target", "v73"}}};
  ContextOptions fast = full;
  fast.precision = Precision::fast;
  EXPECT_NE(must(npu().packing(fast)), must(npu().packing(full)));
  composed({small_model()}, full);
  composed({small_model()}, fast);
  fast.custom["config"] = R"({"graphs": {"fp16_relaxed_precision": 0}})";
  composed({small_model()}, fast);
  EXPECT_THAT(
      calls("graph_create"),
      ElementsAre(Not(HasSubstr("precision")), HasSubstr("precision=1"), HasSubstr("precision=0")));

  EXPECT_EQ(must(npu().packing({.precision = Precision::fast, .custom = {{"target", "v68"}}})),
            must(npu().packing({.custom = {{"target", "v68"}}})));
}

TEST_F(Opening, ALibraryOfAnOlderSdkGetsItsOwnLayoutOfTheTarget) {
  rules("build id=v2.31.0.250130");
  composed({small_model()}, {.custom = {{"target", "v73"}}});
  EXPECT_THAT(calls("device_create"), ElementsAre(HasSubstr("architecture=73")));
}

TEST_F(Opening, EachMistakeInTheOptionsIsNamed) {
  const std::pair<ContextOptions, std::string> mistakes[] = {
      {{.device = 3}, "no device 3"},
      {{.custom = {{"colour", "red"}}}, "no option \"colour\""},
      {{.custom = {{"target", "z80"}}}, "qcs6490"},
      {{.custom = {{"io-memory", "ion"}}}, "raw or memhandle"},
      {{.custom = {{"config", "{\"graphs\": "}}}, "not JSON"},
      {{.custom = {{"config", R"({"graphs": {"O": "best"}})"}}},
       "graphs: O, on line 1: it must be"},
      {{.custom = {{"config", R"({"devices": [{"dsp_arch": "v73"}]})"}, {"target", "qcs6490"}}},
       "the config says v73"},
  };
  for (const auto& [options, cause] : mistakes)
    EXPECT_THAT(message_of(npu().create_context(options)), HasSubstr(cause));
}

TEST_F(Opening, WhatBinariesDependOnChangesThePacking) {
  const std::string usual = must(npu().packing());
  EXPECT_EQ(must(npu().packing({.priority = Priority::high})), usual);
  EXPECT_NE(must(npu().packing({.custom = {{"target", "qcs6490"}}})), usual);
  EXPECT_NE(must(npu().packing({.custom = {{"config", R"({"graphs": {"O": 3}})"}}})), usual);
  rules("build id=v2.51.0.260901");
  EXPECT_NE(must(npu().packing()), usual);
}

TEST_F(Opening, OpPackagesAreRegisteredAfterTheDeviceAndAgainAfterARestart) {
  const std::string package = test_ops_path() + ":test_ops";
  Backend backend = npu();
  EXPECT_EQ(code_of(backend.load_op_packages(package + ":CPU:" + std::string(64, '0'))),
            ErrorCode::invalid_binary);
  must(backend.load_op_packages(package + ":CPU, " + package + ":import"));
  EXPECT_THAT(backend.op_packages(), SizeIs(1));
  Graph graph = must(must(backend.create_context()).add_graph(small_model()));
  must(graph.finalize());
  const std::string record = qnn_faults_record();
  EXPECT_LT(record.find("device_create"), record.find("backend_register_op_package"));
  EXPECT_LT(record.find("backend_register_op_package"), record.find("context_create"));
  qnn_faults_restart(false);
  EXPECT_EQ(run(graph), small_result);
  EXPECT_EQ(qnn_faults_count("backend_register_op_package"), 2U);
}

TEST_F(Opening, AModelLibraryRunsOnTheNpuAndOnTheCpuBackend) {
  // Every pixel is (3, 2, 1), so the scores are r + g + b and r - 2b + 1.
  Floats pixels;
  for (int pixel = 0; pixel < 16; ++pixel) pixels.insert(pixels.end(), {3, 2, 1});
  EXPECT_EQ(must(Model::inspect(QTIQNN_TEST_MODEL)).at(0).outputs.at(0).shape, (Shape{1, 2}));
  for (const Backend& backend : {npu(), cpu()}) {
    const Graph graph = must(must(backend.load(QTIQNN_TEST_MODEL)).graph("colours"));
    const auto outputs = must(graph.execute({{"image", tensor_of({1, 4, 4, 3}, pixels)}}));
    EXPECT_THAT(values_of(outputs.at(0)), ElementsAre(6, 2));
  }
}

TEST_F(Opening, ALibraryUnderAnotherNameIsNotLoaded) {
  std::filesystem::copy_file(QTIQNN_TEST_MODEL, folder.path("model.onnx"));
  EXPECT_THAT(message_of(npu().load(folder.path("model.onnx"))), HasSubstr("a library"));
}

}  // namespace
}  // namespace qtiqnn::test
