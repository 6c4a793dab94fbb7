#include "tests/capi/tables.h"
#include "tests/runtime/core/small_models.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using CSafety = CApi;

TEST_F(CSafety, OnlyAPreparedBinaryLoadsAndItsOutputsAreChecked) {
  const TemporaryFolder folder;
  GraphBuilder builder("root");
  const Value input = builder.add_input({.name = "x", .shape = {1, 2}});
  builder.add_output("y", builder.add_node("Unary", {input}, {{"kind", "sqrt"}}));
  const Context source = context_of({must(builder.build())});
  const auto inputs = [](const Graph&) { return std::vector{tensor_of({1, 2}, {4, 9})}; };
  must(source.save(folder.path("plain.qctx")));
  must(source.save(folder.path("safe.qctx"), {.known_answers = KnownAnswerOptions{inputs}}));

  const qtiqnn_safety_options unhurried{120'000, 120'000};
  qtiqnn_backend safe = get(backends.create_in_safety_mode, "cpu", &unhurried, nullptr, nullptr);
  const auto& models = table<qtiqnn_model_v1>(QTIQNN_MODEL_V1);
  EXPECT_EQ(status_of(backends.create_in_safety_mode, "auto", nullptr, nullptr, nullptr), 1005);
  EXPECT_EQ(status_of(contexts.create, safe, nullptr, nullptr), 1005);
  EXPECT_EQ(backends.register_op_package(safe, test_ops_path().c_str(), "test_ops", nullptr), 1005);
  EXPECT_EQ(status_of(models.load_file, safe, folder.path("plain.qctx").c_str(), nullptr), 1005);
  EXPECT_THAT(message(), testing::HasSubstr("no known-answer test"));

  qtiqnn_model model = get(models.load_file, safe, folder.path("safe.qctx").c_str(), nullptr);
  qtiqnn_graph graph = get(models.get_graph, model);
  values_of(x)[1] = 16;
  EXPECT_THAT(run(graph), testing::ElementsAre(1, 4));
  values_of(x)[1] = -1;
  EXPECT_EQ(execute(graph), 1100);
  EXPECT_THAT(message(), testing::HasSubstr("NaN"));
  ok(models.free(model));
  ok(backends.free(safe));
}

}  // namespace
}  // namespace qtiqnn::test
