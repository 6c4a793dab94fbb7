#include "tests/runtime/cpu/trial_graph.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "runtime/cpu/cpu_engine.h"
#include "runtime/cpu/plan/planner.h"
#include "runtime/graph/operators/movement.h"
#include "runtime/rewrite/integer_form.h"
#include "tests/support/reference_graph.h"
#include "tests/support/results.h"

namespace qtiqnn::test {
namespace {

/// Filled with NaN, so that an element that nothing wrote shows.
Tensor before_a_guard_page(const TensorInfo& info) {
  const std::size_t bytes = must(byte_size(info));
  const std::size_t page = sysconf(_SC_PAGESIZE);
  const std::size_t usable = (bytes / page + 1) * page;
  void* pages = mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0) {
    throw std::runtime_error("cannot map memory");
  }
  std::memset(pages, 0xFF, usable);
  const std::shared_ptr<void> owner(pages, [=](void* start) { munmap(start, usable + page); });
  return must(Tensor::wrap(info, {static_cast<std::byte*>(pages) + usable - bytes, bytes}, owner));
}

/// A quarter of the bytes of integers are extremes, whose products overflow a narrow sum.
Tensor random_values(const Shape& shape, DataType type, unsigned seed) {
  if (type == DataType::float32) return random_tensor(shape, seed);
  constexpr std::uint8_t extremes[] = {0, 127, 128, 255};
  std::minstd_rand random(seed);
  Tensor tensor = must(Tensor::allocate({.type = type, .shape = shape}));
  for (std::byte& byte : tensor.bytes()) {
    const auto bits = random() >> 8;
    byte = static_cast<std::byte>(bits % 4 == 0 ? extremes[bits / 4 % 4] : bits / 4 % 256);
  }
  return tensor;
}

void expect_within_a_step(const Tensor& actual, const Tensor& expected) {
  const int sign = expected.info().type == DataType::int8 ? 128 : 0;
  const std::span<const std::byte> got = actual.bytes();
  const std::span<const std::byte> wanted = expected.bytes();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const int error = (static_cast<int>(got[i]) ^ sign) - (static_cast<int>(wanted[i]) ^ sign);
    if (std::abs(error) > 1) FAIL() << "element " << i << " is " << error << " steps from float";
  }
}

void expect_close(const Tensor& actual, const Tensor& expected, bool in_halves) {
  if (expected.info().type != DataType::float32) {
    EXPECT_TRUE(std::ranges::equal(actual.bytes(), expected.bytes())) << actual.info().name;
    return;
  }
  const std::size_t count = expected.values<float>().size();
  const float* wanted = expected.values<float>().data();
  const float* got = actual.values<float>().data();
  float largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    // An infinite tolerance would let anything pass.
    if (std::isfinite(wanted[i])) largest = std::fmax(largest, std::fabs(wanted[i]));
  }
  // Each factor of a product in bf16 is off by up to 2^-9, and Winograd's transforms double that.
  const float tolerance = (in_halves ? 0x1p-7F : 2e-5F) * largest + 1e-7F;
  for (std::size_t i = 0; i < count; ++i) {
    if (got[i] == wanted[i] || std::fabs(got[i] - wanted[i]) <= tolerance) continue;
    FAIL() << "element " << i << " of " << actual.info().name << " "
           << to_string(actual.info().shape) << " is " << got[i] << ", not " << wanted[i];
  }
}

}  // namespace

TensorId TrialGraph::input(const Shape& shape, DataType type) {
  return input(random_values(shape, type, ++seed_));
}

TensorId TrialGraph::input(const Tensor& values) {
  const TensorInfo info{fmt::format("input {}", inputs_.size()), values.info().type,
                        values.info().shape};
  inputs_.push_back(before_a_guard_page(info));
  std::ranges::copy(values.bytes(), inputs_.back().bytes().begin());
  return must(form_.add_input(info));
}

TensorId TrialGraph::constant(const Shape& shape, DataType type) {
  return form_.add_constant(random_values(shape, type, ++seed_));
}

TensorId TrialGraph::scalar(float value) {
  return form_.add_constant(must(Tensor::copy_of({}, std::as_bytes(std::span(&value, 1)))));
}

TensorId TrialGraph::node(const Operator& op, const std::vector<TensorId>& inputs) {
  return node_outputs(op, inputs)[0];
}

std::vector<TensorId> TrialGraph::node_outputs(const Operator& op,
                                               const std::vector<TensorId>& inputs) {
  return must(form_.add_node(fmt::format("node {}", form_.nodes().size()), op, inputs));
}

void TrialGraph::output(TensorId tensor) {
  must(form_.add_output(fmt::format("output {}", form_.outputs().size()), tensor));
}

TensorId TrialGraph::input_with_gaps(Shape shape, DataType type) {
  ops::Slice slice{Integers(shape.size(), 0), shape, Integers(shape.size(), 1)};
  slice.starts.back() = 3;
  shape.back() += 3;
  return node(slice, {input(shape, type)});
}

void TrialGraph::output_with_gaps(TensorId tensor) {
  Shape side = shape(tensor);
  side.back() = 3;
  const DataType type = form_.info(tensor).type;
  output(node(ops::Concat{std::ssize(side) - 1}, {input(side, type), tensor, input(side, type)}));
}

Tensor TrialGraph::values_of(TensorId tensor) const {
  GraphForm cut = form_;
  must(cut.add_output("wanted", tensor));
  return run_reference(cut, inputs_).back();
}

std::vector<std::string> TrialGraph::kernels(InstructionSet set) const {
  const cpu::Plan plan = must(cpu::make_plan(form_, {set, 1, {}, cache_bytes, precision})).plan;
  std::vector<std::string> names(plan.steps.size());
  std::ranges::transform(plan.steps, names.begin(), &cpu::Step::kernel);
  return names;
}

void TrialGraph::check(std::string_view kernel) const {
  if (!kernel.empty()) {
    EXPECT_THAT(kernels(), testing::Contains(testing::StartsWith(std::string(kernel))));
  }
  const std::vector<Tensor> expected = run_reference(must(to_integer_form(form_)), inputs_);
  if (size_of(expected.front().info().type) == 1)
    expect_within_a_step(expected.front(), run_reference(form_, inputs_).front());
  for (const InstructionSet set : supported_instruction_sets()) {
    for (const int threads : {1, 3}) {
      SCOPED_TRACE(fmt::format("{} with {} threads", to_string(set), threads));
      const auto engine =
          must(cpu::open_driver(cache_bytes)->create_engine({threads, set, precision}, nullptr));
      const bool in_halves = cpu::Target{.instruction_set = set, .precision = precision}.halves() !=
                                 cpu::HalfForm::none &&
                             (kernel.starts_with("bf16") || kernel.starts_with("fp16"));
      const auto executable = must(engine->finalize(form_, {}, {}));
      const SharedBytes scratch =
          must(SharedBytes::allocate(executable->memory_use().scratch_bytes));
      std::ranges::fill(scratch.bytes, std::byte{0xFF});
      const Turn turn(Priority::normal, threads, threads);
      // The second run finds the arena as the first one left it.
      for (int run = 0; run < (threads == 1 ? 1 : 2); ++run) {
        std::vector<Tensor> outputs;
        for (const TensorInfo& info : form_.output_infos())
          outputs.push_back(before_a_guard_page(info));
        must(executable->execute({inputs_, outputs, scratch.bytes.data(), {threads}, {}, turn}));
        for (std::size_t i = 0; i < outputs.size(); ++i)
          expect_close(outputs[i], expected[i], in_halves);
      }
    }
  }
}

}  // namespace qtiqnn::test
