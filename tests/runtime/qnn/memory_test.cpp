#include "tests/runtime/qnn/posed_npu.h"
#include "tests/support/shared_memory.h"

namespace qtiqnn::test {
namespace {

/// The small model's input has a buffer of its own, and its two outputs share one.
class QnnMemory : public PosedNpu {
 protected:
  void bind(const std::string& config = "{}") {
    context_ = composed({small_model()}, {.custom = {{"config", config}}});
    const Graph graph = must(context_->graph());
    inputs_ = {must(context_->register_memory({input_.fd()}, graph.inputs()[0]))};
    outputs_ = must(context_->register_memory(
        {{{output_.fd()}, graph.outputs()[0]}, {{output_.fd(), 0, 8}, graph.outputs()[1]}}));
  }

  void expect_results(int executions = 3) {
    for (int x = 1; x <= executions; ++x) {
      const auto a = static_cast<float>(x);
      input_.values()[0] = a;
      input_.values()[1] = 2;
      must(must(context_->graph()).execute(inputs_, outputs_));
      EXPECT_THAT(output_.values(), ElementsAre(a + 16, 2 * a - 7, a + 16, 0));
    }
  }

  void TearDown() override {
    context_.reset();
    EXPECT_EQ(qnn_faults_count("remote_unregister_buf"), qnn_faults_count("remote_register_buf"));
    PosedNpu::TearDown();
  }

  const SharedMemory input_{8};
  const SharedMemory output_{16};
  std::optional<Context> context_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> outputs_;
};

TEST_F(QnnMemory, EachTensorIsRegisteredOnceAndEachBufferOnceWithFastRpc) {
  bind();
  expect_results();
  EXPECT_THAT(calls("memory_register"),
              ElementsAre(HasSubstr("kind=custom"), HasSubstr("offset=0"), HasSubstr("offset=8")));
  EXPECT_EQ(qnn_faults_count("remote_register_buf"), 2U);
  EXPECT_THAT(calls("graph_execute_async"),
              AllOf(SizeIs(3), Each(HasSubstr("registered=3 raw=0"))));
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(QnnMemory, WithoutSharedBuffersWholeOnesGoAsIon) {
  rules("refuse custom");
  bind();
  expect_results();
  EXPECT_THAT(calls("graph_execute_async"),
              AllOf(SizeIs(3), Each(HasSubstr("registered=2 raw=1"))));
}

TEST_F(QnnMemory, RefusedMemoryIsPassedAsItIsWithOneWarning) {
  rules("refuse custom ion");
  bind();
  expect_results();
  // Two forms for each whole buffer, one for the offset, and never again.
  EXPECT_EQ(qnn_faults_count("memory_register"), 5U);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("tensors are copied")));
}

TEST_F(QnnMemory, TwoKindsOfRefusalShareTheWarning) {
  // The part at an offset is refused, and then the handles of the others.
  rules("refuse custom; fail notify code=8003 times=1");
  bind();
  expect_results();
  EXPECT_THAT(calls("graph_execute_async").back(), HasSubstr("registered=0"));
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("tensors are copied")));
}

TEST_F(QnnMemory, AnExecutionThatRefusesTheHandlesIsMadeAgainWithoutThem) {
  rules("fail notify code=8003 times=1");
  bind();
  expect_results();
  EXPECT_THAT(calls("graph_execute_async").back(), HasSubstr("registered=0 raw=3"));
  EXPECT_THAT(warnings(), SizeIs(1));
}

TEST_F(QnnMemory, TheConfigTurnsRegistrationAndAsyncOff) {
  bind(R"({"register_memory": false, "async": false})");
  expect_results();
  EXPECT_THAT(calls("graph_execute"), AllOf(SizeIs(3), Each(HasSubstr("registered=0 raw=3"))));
  EXPECT_EQ(qnn_faults_count("memory_register"), 0U);
}

TEST_F(QnnMemory, ARestartHasItRegisteredAgain) {
  bind();
  expect_results();
  qnn_faults_restart(false);
  expect_results();
  EXPECT_EQ(qnn_faults_count("memory_register"), 6U);
  EXPECT_EQ(qnn_faults_live("memory"), 3U);
}

TEST_F(QnnMemory, AHandleGoesAfterItsLastTensor) {
  bind();
  expect_results();
  inputs_.clear();
  outputs_.clear();
  EXPECT_EQ(run(*context_), small_result);
  EXPECT_EQ(qnn_faults_live("memory"), 0U);
  EXPECT_EQ(qnn_faults_count("remote_unregister_buf"), 2U);
}

}  // namespace
}  // namespace qtiqnn::test
