#include "runtime/qnn/qnn_engine.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/qnn/native_model.h"
#include "runtime/qnn/op_graph_composer.h"
#include "runtime/qnn/operator_audit.h"
#include "runtime/qnn/routed_executable.h"
#include "runtime/qnn/safe_use.h"
#include "runtime/qnn/translate/translate.h"

namespace qtiqnn::qnn {
namespace {

using Programs = std::vector<std::shared_ptr<Program>>;

const RoutedExecutable& routed(const Executable& executable) {
  return static_cast<const RoutedExecutable&>(executable);
}

/// Each once, in the order of their use.
Programs programs_of(const NativeEngine::Executables& graphs) {
  Programs programs;
  for (const auto& graph : graphs) {
    for (const auto& program : routed(*graph).programs()) {
      if (std::ranges::count(programs, program) == 0) programs.push_back(program);
    }
  }
  return programs;
}

/// In the file's order.
Status keep_only(const std::vector<std::string>& wanted, std::vector<Route>& routes) {
  std::vector<std::string> names;
  names.reserve(routes.size());
  for (const Route& route : routes) names.push_back(route.signature.name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) > 0) continue;
    return fail(ErrorCode::not_found, R"(it has no graph "{}", only "{}")", name,
                fmt::join(names, R"(", ")"));
  }
  std::erase_if(routes, [&](const Route& route) {
    return !wanted.empty() && std::ranges::count(wanted, route.signature.name) == 0;
  });
  return {};
}

Dialect dialect_of(const Session& session, const Settings& settings) {
  const std::uint32_t chosen = settings.architecture;
  return {session.library().header.backend,
          chosen != 0 ? chosen : session.hardware().front().architecture};
}

class QnnEngine final : public Engine, public NativeEngine {
 public:
  explicit QnnEngine(std::shared_ptr<Setup> setup) : setup_(std::move(setup)) {}

  const Setup& setup() const { return *setup_; }
  const ContextOptions& options() const override { return setup_->options; }
  /// One execution runs while the next is handed to the device.
  int cores() const override { return 2; }
  const NativeEngine* native() const override { return this; }

  /// A backend tells nothing before it has compiled.
  Result<MemoryUse> measure(const GraphForm& /*graph*/) const override { return MemoryUse(); }

  Result<std::unique_ptr<Executable>> finalize(const GraphForm& graph,
                                               const WeightMemory& /*weights*/,
                                               const Watch& watch) const override {
    const Dialect dialect = dialect_of(session(), setup_->settings);
    const Composer composer = composer_of(QTIQNN_TRY(translate(graph, dialect)));
    const auto program = QTIQNN_TRY(new_program(std::vector{composer}, {}));
    QTIQNN_TRY(program->prepare({}, watch));
    Route route = Route::direct(
        {.inputs = graph.input_infos(), .outputs = graph.output_infos(), .name = graph.name()}, 0);
    return std::unique_ptr<Executable>(
        std::make_unique<RoutedExecutable>(std::move(route), Programs{program}));
  }

  Result<std::vector<OpaqueGraph>> open(const binary::ByteSource& source,
                                        const std::vector<std::string>& names,
                                        const std::vector<std::string>& outputs) const override {
    NativeModel model = QTIQNN_TRY(
        session().is_in_safety_mode()
            ? read_safely(source, *setup_)
            : NativeModel::read(source, outputs, session().system_path(), &session().log()));
    QTIQNN_TRY(keep_only(names, model.routes));
    std::map<std::size_t, std::vector<std::string>> used;
    for (const Route& route : model.routes) {
      for (const Route::Leg& leg : route.legs) used[leg.part].push_back(leg.graph);
    }
    Programs by_part(model.parts.size());
    for (const auto& [part, its_graphs] : used) {
      QTIQNN_TRY(check_backend(model.parts[part]));
      by_part[part] = QTIQNN_TRY(new_program(std::move(model.parts[part]), its_graphs));
    }
    std::vector<OpaqueGraph> graphs;
    for (Route& route : model.routes) {
      if (!outputs.empty()) QTIQNN_TRY(route.select(outputs));
      Programs programs;
      for (const Route::Leg& leg : route.legs) programs.push_back(by_part[leg.part]);
      graphs.push_back({route.signature, std::make_shared<RoutedExecutable>(route, programs)});
    }
    return graphs;
  }

  Result<MemoryUse> measure(const Executables& graphs) const override {
    MemoryUse total;
    for (const auto& program : programs_of(graphs)) {
      const MemoryUse needs = QTIQNN_TRY(program->measure());
      total.weight_bytes += needs.weight_bytes;
      total.scratch_bytes = std::max(total.scratch_bytes, needs.scratch_bytes);
    }
    return total;
  }

  Status prepare(const Executables& graphs, const NativeBuffers& buffers,
                 const Watch& watch) const override {
    const Programs programs = programs_of(graphs);
    if ((buffers.weights || buffers.scratch) && !is_one_binary(programs))
      return fail(ErrorCode::unsupported, "only a single context binary takes buffers");
    for (const auto& program : programs) QTIQNN_TRY(program->prepare(buffers, watch));
    return {};
  }

  Result<SharedBytes> binary(const Executables& graphs, const Watch& watch) const override {
    const Programs programs = programs_of(graphs);
    if (programs.size() == 1) return programs.front()->binary(watch);
    // Each has a QNN context of its own, so that one can be finalized again alone.
    std::vector<Composer> all;
    for (const auto& program : programs) {
      const auto& composers = std::get<std::vector<Composer>>(program->recipe());
      all.insert(all.end(), composers.begin(), composers.end());
    }
    return QTIQNN_TRY(Program::create(setup_, std::move(all), {}))->binary(watch);
  }

  Result<std::vector<binary::OperatorUse>> audit(const GraphForm& graph) const override {
    return audit_operators(graph, dialect_of(session(), setup_->settings));
  }

  Status apply_section(const Executables& graphs, std::span<const std::byte> section,
                       SectionKind kind, const Watch& watch) const override {
    const Programs programs = programs_of(graphs);
    if (!is_one_binary(programs))
      return fail(ErrorCode::unsupported, "only a single context binary takes sections");
    const std::vector<Route::Leg>& legs = routed(*graphs.front()).legs();
    const bool is_for_one = graphs.size() == 1 && legs.size() == 1;
    return programs.front()->apply_section(is_for_one ? legs.front().graph : "", section, kind,
                                           watch);
  }

  Status set_performance(PerformanceProfile profile) const override {
    QTIQNN_TRY(check_may_vote(session(), profile));
    setup_->performance_profile = profile;
    const std::lock_guard lock(mutex_);
    for (const std::weak_ptr<Program>& known : programs_) {
      if (const auto program = known.lock()) program->vote_again();
    }
    return {};
  }

  Status set_vtcm_retention(Executable& graph, bool retain) const override {
    if (!session().library().is_htp())
      return fail(ErrorCode::unsupported, "only an HTP backend has VTCM to retain");
    if (setup_->settings.vtcm_retention_type == 0) {
      return fail(ErrorCode::unsupported,
                  "QAIRT has VTCM retention from 2.48, under a number that only its SDK tells: "
                  "give that of QnnHtpGraph.h as vtcm_retention_type in the backend's config");
    }
    const RoutedExecutable& executable = routed(graph);
    for (std::size_t leg = 0; leg < executable.legs().size(); ++leg)
      QTIQNN_TRY(
          executable.programs()[leg]->set_vtcm_retention(executable.legs()[leg].graph, retain));
    return {};
  }

 private:
  const Session& session() const { return *setup_->session; }

  static bool is_one_binary(const Programs& programs) {
    return programs.size() == 1 && std::holds_alternative<ContextBinary>(programs[0]->recipe());
  }

  /// A library is not to parse another's binary.
  Status check_backend(const Recipe& recipe) const {
    const auto* binary = std::get_if<ContextBinary>(&recipe);
    const abi::BackendId own = session().library().header.backend;
    if (binary == nullptr || binary->backend == own || binary->backend == abi::BackendId::none)
      return {};
    return fail(ErrorCode::binary_configuration, "it is compiled for the {} backend, and {} is {}",
                name_of(binary->backend), session().library().path, name_of(own));
  }

  Result<std::shared_ptr<Program>> new_program(Recipe recipe,
                                               std::vector<std::string> names) const {
    auto program = QTIQNN_TRY(Program::create(setup_, std::move(recipe), std::move(names)));
    const std::lock_guard lock(mutex_);
    std::erase_if(programs_, [](const auto& known) { return known.expired(); });
    programs_.push_back(program);
    return program;
  }

  const std::shared_ptr<Setup> setup_;
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<Program>> programs_;  // guarded by mutex_
};

}  // namespace

Result<Settings> settings_for(const Session& session, const ContextOptions& options) {
  Settings settings = QTIQNN_TRY(Settings::read(options, session.log()));
  if (options.custom.contains("target") && !session.library().is_htp())
    return fail(ErrorCode::invalid_config, "only the htp backend compiles for a target");
  if (session.is_emulator() && !settings.has_target()) QTIQNN_TRY(settings.aim_at("qcs6490"));
  if (options.precision == Precision::fast && session.library().is_htp() &&
      !lacks_floats(dialect_of(session, settings))) {
    settings.all_graphs.float16 = settings.all_graphs.float16.value_or(1);
  }
  std::vector<std::uint32_t> ids;
  for (const Hardware& device : session.hardware()) ids.push_back(device.id);
  if (options.device == 0 || std::ranges::count(ids, options.device) > 0) return settings;
  return fail(ErrorCode::invalid_config, "the backend has no device {}, only {}", options.device,
              fmt::join(ids, " and "));
}

Result<std::unique_ptr<const Engine>> create_engine(const std::shared_ptr<Session>& session,
                                                    const ContextOptions& options,
                                                    const Engine* sharer) {
  const auto setup = std::make_shared<Setup>();
  setup->session = session;
  setup->settings = QTIQNN_TRY(settings_for(*session, options));
  ContextOptions& chosen = setup->options = options;
  chosen.threads = 1;
  if (!chosen.instruction_set) chosen.instruction_set = QTIQNN_TRY(default_instruction_set());
  if (chosen.priority == Priority::normal)
    chosen.priority = setup->settings.priority.value_or(chosen.priority);
  if (chosen.performance_profile == PerformanceProfile::standard) {
    chosen.performance_profile =
        setup->settings.performance_profile.value_or(chosen.performance_profile);
  }
  setup->performance_profile = chosen.performance_profile;

  const auto* other = dynamic_cast<const QnnEngine*>(sharer);
  if (sharer != nullptr &&
      (other == nullptr || other->setup().session->library().path != session->library().path)) {
    return fail(ErrorCode::invalid_config, "only contexts of one backend share scratch memory");
  }
  setup->group = other != nullptr ? other->setup().group : std::make_shared<SpillFillGroup>();
  if (session->is_in_safety_mode()) QTIQNN_TRY(begin_safe_use(*setup));
  return std::unique_ptr<const Engine>(std::make_unique<QnnEngine>(setup));
}

}  // namespace qtiqnn::qnn
