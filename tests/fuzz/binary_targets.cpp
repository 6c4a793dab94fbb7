#include <algorithm>
#include <string>
#include <tuple>

#include "runtime/binary/context_file.h"
#include "runtime/binary/graph_codec.h"
#include "runtime/binary/safety_record.h"
#include "runtime/core/safety/known_answer.h"
#include "tests/fuzz/sections.h"
#include "tests/fuzz/targets.h"
#include "tests/fuzz/trial.h"
#include "tests/fuzz/updatable_context.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::fuzz {
namespace {

Result<SharedBytes> first_section(const std::vector<LooseSection>& sections, std::string_view tag) {
  const auto found = std::ranges::find(sections, tag, &LooseSection::tag);
  if (found == sections.end()) return SharedBytes{};
  return binary::ByteSource::copying(bytes_of(found->content)).read(0, found->content.size());
}

Result<Context> load_as_binary(const GraphSource& source, const ContextOptions& options,
                               const std::vector<binary::PackedWeights>& packed) {
  binary::ContainerWriter file(binary::context_file_kind);
  binary::add_graph(file, 0, source, true, packed);
  return cpu_backend().load_binary(QTIQNN_TRY(file.bytes()), options);
}

/// A mutated graph seldom matches its summary, or the size of its packed weights. A forged one
/// would, so this forges both.
Status run_forgery(std::string_view file, Trial& trial) {
  const std::vector<LooseSection> sections = sections_of(file);
  const SharedBytes structure = QTIQNN_TRY(first_section(sections, "GRPH"));
  const SharedBytes weights = QTIQNN_TRY(first_section(sections, "WGHT"));
  const GraphSource source{QTIQNN_TRY(binary::decode_graph("graph", structure, weights, {}))};
  const ContextOptions options = trial.context_options();
  const Context context = QTIQNN_TRY(load_as_binary(source, options, {}));
  trial.execute(context);
  if (!trial.one_in(4)) return {};

  const auto size = static_cast<std::int64_t>(QTIQNN_TRY(context.memory_needs()).weight_bytes);
  const Tensor noise = QTIQNN_TRY(Tensor::allocate({.type = DataType::uint8, .shape = {size}}));
  trial.fill(noise);
  const std::string packing = QTIQNN_TRY(cpu_backend().packing(options));
  trial.execute(QTIQNN_TRY(load_as_binary(source, options, {{packing, {noise.bytes()}}})));
  return {};
}

/// As safety mode would, which takes only a binary that this very build has packed.
Status run_known_answer_tests(std::string_view file, const Context& context) {
  const auto source = binary::ByteSource::copying(bytes_of(file));
  for (const binary::SafetyRecord& record : QTIQNN_TRY(binary::read_safety_records(source)))
    QTIQNN_TRY(safety::run_known_answer_test(QTIQNN_TRY(context.graph(record.graph)), record, {}));
  return {};
}

void run_safety_file(std::string_view file) {
  static const test::TemporaryFolder folder;
  if (binary::read_safety_file(folder.write("record", file), binary::ByteSource::copying({})))
    count_completion();
}

}  // namespace

void run_context_binary(std::string_view input) {
  Trial trial(input);
  const std::string file = with_checksums(input);
  if (file.starts_with(binary::safety_file_kind.magic)) run_safety_file(file);
  if (!file.starts_with(binary::context_file_kind.magic)) return;
  const Result<Context> context =
      cpu_backend().load_binary(bytes_of(file), trial.context_options());
  if (context) trial.execute(*context);
  if (context) std::ignore = run_known_answer_tests(file, *context);
  if (!context || trial.one_in(2)) std::ignore = run_forgery(file, trial);
  // Another backend, or a description's choice of outputs, takes it as a model.
  if (context && trial.one_in(2)) run_model(file);
}

void run_section(std::string_view input) {
  Trial trial(input);
  const std::string file = with_checksums(input);
  Context context = updatable_context(trial.context_options());
  for (const SectionKind kind :
       {SectionKind::updatable, SectionKind::weights, SectionKind::quantization}) {
    if (context.apply_section(bytes_of(file), kind)) trial.execute(context);
  }
}

}  // namespace qtiqnn::fuzz
