// Saving a context, and loading it again.

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "tests/runtime/core/small_models.h"
#include "tests/support/shared_memory.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const ContextOptions strict{.compatibility = Compatibility::strict};

Bytes convolved(const Context& context) {
  const Tensor output = must(must(context.graph()).execute({{"x", noise({1, 24, 24, 3})}}))[0];
  return {output.bytes().begin(), output.bytes().end()};
}

TEST(Binary, GivesBitIdenticalOutputsWhoeverPackedIt) {
  const auto sets = supported_instruction_sets();
  const Context packer =
      context_of({convolutional_model()}, {.threads = 1, .instruction_set = sets.back()});
  const Bytes packed =
      must(packer.binary({.targets = std::vector(sets.begin(), sets.end()), .portable = false}));
  const Bytes portable = must(packer.binary({.targets = std::vector<InstructionSet>()}));
  for (const InstructionSet set : sets) {
    for (const int threads : {1, 3}) {
      const ContextOptions options{.threads = threads, .instruction_set = set};
      const Bytes expected = convolved(context_of({convolutional_model()}, options));
      EXPECT_TRUE(convolved(must(cpu().load_binary(packed, options))) == expected)
          << to_string(set);
      EXPECT_TRUE(convolved(must(cpu().load_binary(portable, options))) == expected)
          << to_string(set);
    }
  }
}

TEST(Binary, IsTheSameEachTimeAndFillsExactlyItsSize) {
  const Context context = context_of({convolutional_model()});
  const Bytes binary = must(context_of({convolutional_model()}).binary());
  Bytes buffer(must(context.binary_size()) + 5, std::byte{0xAA});
  ASSERT_EQ(must(context.write_binary(buffer)), binary.size());
  EXPECT_TRUE(std::ranges::equal(binary, std::span(buffer).first(binary.size())));
  EXPECT_EQ(buffer[binary.size()], std::byte{0xAA});
  must(cpu().load_binary(buffer));
  EXPECT_EQ(code_of(context.write_binary(std::span(buffer).first(binary.size() - 1))),
            ErrorCode::buffer_too_small);
}

TEST(Binary, NeedsAFinalizedSavableContextThatIsNotFromABinary) {
  Context context = new_context({.savable = true});
  EXPECT_EQ(code_of(context.binary()), ErrorCode::invalid_state);
  must(context.add_graph(small_model()));
  EXPECT_EQ(code_of(context.binary_size()), ErrorCode::not_finalized);
  must(context.finalize());

  Context loaded = must(cpu().load_binary(must(context.binary())));
  EXPECT_EQ(code_of(loaded.binary_size()), ErrorCode::not_permitted);
  EXPECT_EQ(code_of(loaded.add_graph(small_model("more"))), ErrorCode::not_permitted);

  Context frugal = new_context();
  must(must(frugal.add_graph(small_model())).finalize());
  EXPECT_THAT(message_of(frugal.binary()), HasSubstr("savable"));
}

TEST(Binary, DeclaresItsGraphsWithNoBackend) {
  const ModelNotes notes{"1.2", "[qtiqnn]\ndecoder=classification\n", {"chat", "", "犬"}};
  const Bytes binary =
      must(context_of({small_model().with_notes(notes), quantized_model()}).binary());
  const std::vector<ModelSignature> graphs = must(Model::inspect(binary));
  ASSERT_EQ(graphs.size(), 2U);
  EXPECT_EQ(graphs[0].name, "small");
  EXPECT_EQ(graphs[0].format, "qctx");
  EXPECT_EQ(graphs[0].notes, notes);
  EXPECT_EQ(graphs[0].outputs, small_model().outputs());
  EXPECT_THAT(graphs[0].packed_for, ElementsAre(must(cpu().packing())));
  EXPECT_THAT(graphs[1].inputs,
              ElementsAre(TensorInfo{"x", DataType::uint8, {1, 2}, Quantization{{0.5}, {10}}}));
  EXPECT_THAT(graphs[1].updatable, ElementsAre("x", "w", "y"));
}

TEST(Binary, LoadsOnlyTheEnabledGraphs) {
  const Bytes binary = must(context_of({small_model(), updatable_model()}).binary());
  EXPECT_EQ(must(cpu().load_binary(binary)).graphs().size(), 2U);
  const Context context = must(cpu().load_binary(binary, {.enabled_graphs = {"updatable"}}));
  EXPECT_THAT(run(context, "updatable"), ElementsAre(7, 10));
  EXPECT_EQ(code_of(context.graph("small")), ErrorCode::not_found);
  EXPECT_EQ(code_of(cpu().load_binary(binary, {.enabled_graphs = {"other"}})),
            ErrorCode::invalid_config);
}

TEST(Binary, WaitsForADeferredFinalize) {
  const Bytes binary = must(context_of({small_model()}).binary());
  Profile profile;
  Context context =
      must(cpu().load_binary(binary, {.defer_finalize = true}, {.profile = &profile}));
  ASSERT_EQ(profile.events.size(), 1U);
  EXPECT_EQ(profile.events[0].kind, EventKind::load);
  EXPECT_EQ(code_of(must(context.graph()).execute({})), ErrorCode::not_finalized);
  must(context.finalize());
  EXPECT_THAT(run(context), ElementsAre(17, -5));
}

TEST(Binary, OfTheOtherPrecisionIsPackedAgainUnlessStrict) {
  for (const Precision packed : {Precision::full, Precision::fast}) {
    const Bytes binary = must(context_of({convolutional_model()}, {.precision = packed}).binary());
    for (const Precision wanted : {Precision::full, Precision::fast}) {
      ContextOptions options{.precision = wanted};
      EXPECT_TRUE(convolved(must(cpu().load_binary(binary, options))) ==
                  convolved(context_of({convolutional_model()}, options)));
      options.compatibility = Compatibility::strict;
      const Status suits = cpu().validate_binary(binary, options);
      if (wanted == packed) {
        must(suits);
      } else {
        EXPECT_EQ(code_of(suits), ErrorCode::binary_suboptimal);
      }
    }
  }
}

TEST(Binary, ForAnotherCpuIsPackedAgainUnlessStrict) {
  const Context context = context_of({small_model()});
  const Bytes binary = must(context.binary({.targets = std::vector{foreign_set()}}));
  EXPECT_THAT(must(Model::inspect(binary))[0].packed_for,
              ElementsAre(StartsWith(std::string(to_string(foreign_set())))));

  std::string warning;
  const Backend backend =
      must(Backend::open("cpu", {.log = [&](LogLevel, std::string_view text) { warning = text; }}));
  EXPECT_THAT(run(must(backend.load_binary(binary))), ElementsAre(17, -5));
  EXPECT_THAT(warning, HasSubstr("packed again"));
  EXPECT_EQ(code_of(cpu().load_binary(binary, strict)), ErrorCode::binary_suboptimal);
  EXPECT_EQ(code_of(cpu().validate_binary(binary, strict)), ErrorCode::binary_suboptimal);
  must(cpu().validate_binary(must(context.binary()), strict));

  const Bytes only_packed =
      must(context.binary({.targets = std::vector{foreign_set()}, .portable = false}));
  EXPECT_EQ(code_of(cpu().load_binary(only_packed)), ErrorCode::binary_configuration);
}

TEST(Binary, GivesItsPortablePartAsAModel) {
  const Bytes binary = must(context_of({small_model(), updatable_model()}).binary());
  const Model model = must(Model::load(binary, {.graph = "updatable"}));
  EXPECT_THAT(run(must(cpu().load_binary(must(context_of({model}).binary())))), ElementsAre(7, 10));
  EXPECT_EQ(code_of(Model::load(binary, {.input_shapes = {{"x", {2, 2}}}})),
            ErrorCode::invalid_config);
}

TEST(Binary, IsCopiedUnlessPersistent) {
  const Bytes binary = must(context_of({small_model()}).binary({.portable = false}));
  const SharedMemory memory(binary.size());
  std::ranges::copy(binary, memory.values<std::byte>().begin());
  Context owner = new_context();
  const Tensor handle = must(owner.register_memory(
      {memory.fd()}, {.type = DataType::uint8, .shape = {std::ssize(binary)}}));
  const Context copied = must(cpu().load_binary(handle));
  const Context persistent = must(cpu().load_binary(handle, {.persistent_binary = true}));
  must(owner.deregister_memory(handle));
  EXPECT_THAT(run(persistent), ElementsAre(17, -5));

  std::ranges::fill(memory.values<std::byte>(), std::byte{});
  EXPECT_THAT(run(copied), ElementsAre(17, -5));
  EXPECT_THAT(run(persistent), ElementsAre(0, 0));
}

TEST(Binary, FileIsWrittenWholeOrNotAtAllAndMayThenBeOverwritten) {
  const TemporaryFolder folder;
  const std::string path = folder.write("a.qctx", "precious");
  const Context context = context_of({small_model()});
  const Signal signal;
  signal.trigger();
  EXPECT_EQ(code_of(context.save(path, {}, {.signal = signal})), ErrorCode::aborted);
  EXPECT_EQ(std::filesystem::file_size(path), 8U);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  EXPECT_THAT(message_of(context.save(folder.path("none/a.qctx"))), HasSubstr("none"));

  mkfifo(folder.path("fifo").c_str(), 0600);
  EXPECT_THAT(message_of(context.save(folder.path("fifo"))), HasSubstr("not a regular file"));

  std::filesystem::create_symlink(path, folder.path("link"));
  must(context.save(folder.path("link")));
  const Context loaded = must(cpu().load(path));
  std::filesystem::resize_file(path, 100);
  EXPECT_THAT(run(loaded), ElementsAre(17, -5));
  EXPECT_THAT(message_of(cpu().load(path)), AllOf(HasSubstr(path), HasSubstr("truncated")));
}

}  // namespace
}  // namespace qtiqnn::test
