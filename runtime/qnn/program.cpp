#include "runtime/qnn/program.h"

#include <algorithm>
#include <list>
#include <thread>

#include "runtime/qnn/native_context.h"

namespace qtiqnn::qnn {
namespace {

/// In one call. A model that itself crashes the NPU would otherwise do so for ever.
constexpr int most_restarts = 3;
/// Before each further attempt, for an NPU that is still coming up.
constexpr std::chrono::milliseconds pause_after_restart{200};

}  // namespace

/// The strand's side.
class Program::Keeper {
 public:
  using Work = std::function<Status(NativeContext&)>;

  Keeper(std::shared_ptr<const Setup> its_setup, Recipe its_recipe,
         std::vector<std::string> its_names)
      : setup(std::move(its_setup)), recipe(std::move(its_recipe)), names(std::move(its_names)) {}

  /// On the context, which is made first if there is none. A restart leaves none.
  Status with_context(const Work& work) {
    const Listener listener(&setup->session->log());
    Status done = context_ ? Status() : open();
    if (done) done = work(*context_);
    if (!done && is_restart(done.error())) discard(epoch_);
    return done;
  }

  /// The same for a change, which is made again after a restart, unless one of that key follows it.
  Status change(const std::string& key, const Work& work) {
    QTIQNN_TRY(with_context(work));
    std::erase_if(changes_, [&](const auto& earlier) { return earlier.first == key; });
    changes_.emplace_back(key, work);
    return {};
  }

  Status prepare(const NativeBuffers& buffers) {
    if (!context_ && epoch_ == 0) buffers_ = buffers;
    Status opened = with_context([](NativeContext&) { return Status(); });
    return opened;
  }

  Result<MemoryUse> measure() {
    return NativeContext(*setup).measure(std::get<ContextBinary>(recipe), names);
  }

  void launch(const std::string& name, const std::shared_ptr<Flight>& flight) {
    std::erase_if(airborne_, [&](const auto& other) { return !other->is_with_library(); });
    const Status launched = catching_allocation_failure([&] {
      return with_context([&](NativeContext& context) -> Status {
        const NativeGraph& graph = *QTIQNN_TRY(context.graph(name));
        QTIQNN_TRY(follow_priority(graph, flight->priority()));
        context.memory().prune();
        airborne_.push_back(flight);
        flight->launch(graph, context.memory(), abilities_, epoch_);
        return {};
      });
    });
    if (!launched) flight->end(launched);
  }

  /// For one who has met a restart in that epoch. Others may have met the same one.
  void discard(int epoch) {
    if (epoch != epoch_ || !context_) return;
    context_->forget_group();
    close();
  }

  void give_up(Ability ability, const Error& cause) {
    abilities_.*ability = false;
    if (ability == &Abilities::registered_memory) setup->session->tell_of_copies(cause);
  }

  void vote() {
    if (context_) context_->vote().cast(setup->performance_profile);
  }

  void close() {
    const Listener listener(&setup->session->log());
    for (const auto& flight : airborne_) flight->wait_for_library();
    airborne_.clear();
    if (context_) ++epoch_;
    context_.reset();
    priorities_.clear();
  }

  const std::shared_ptr<const Setup> setup;
  const Recipe recipe;
  const std::vector<std::string> names;

 private:
  Status open() {
    auto context = std::make_unique<NativeContext>(*setup);
    const Status opened = context->open(recipe, names, buffers_, epoch_ > 0);
    if (!opened && (epoch_ == 0 || is_restart(opened.error()))) return opened.error();
    if (!opened) {
      // It has worked before, so it is worth another attempt.
      Error again = about("the model cannot be loaded again after the restart", opened.error());
      again.native_code = static_cast<std::int64_t>(abi::Code::restarted);
      return again;
    }
    for (const auto& [key, work] : changes_) QTIQNN_TRY(work(*context));
    context_ = std::move(context);
    return {};
  }

  Status follow_priority(const NativeGraph& graph, Priority priority) {
    Priority& sent = priorities_.try_emplace(graph.name, setup->options.priority).first->second;
    if (std::exchange(sent, priority) == priority) return {};
    Status changed = context_->set_priority(graph, priority);
    if (changed || is_restart(changed.error())) return changed;
    setup->session->log()(LogLevel::warning, "{}", changed.error().message);
    return {};
  }

  const BackendLibrary& library() const { return setup->session->library(); }

  Abilities abilities_{
      .async = setup->settings.native_async && library().claims(abi::Capability::async_execution),
      .signals = library().claims(abi::Capability::abort_signals),
      .registered_memory = setup->settings.registers_memory};
  NativeBuffers buffers_;
  std::vector<std::pair<std::string, Work>> changes_;
  int epoch_ = 0;
  std::unique_ptr<NativeContext> context_;
  std::map<std::string, Priority> priorities_;
  /// The library may still be using them.
  std::list<std::shared_ptr<Flight>> airborne_;
};

Result<std::shared_ptr<Program>> Program::create(std::shared_ptr<const Setup> setup, Recipe recipe,
                                                 std::vector<std::string> names) {
  return std::make_shared<Program>(
      std::make_shared<Keeper>(std::move(setup), std::move(recipe), std::move(names)),
      QTIQNN_TRY(Strand::start()), QTIQNN_TRY(Strand::start()));
}

Program::Program(std::shared_ptr<Keeper> keeper, Strand strand, Strand alarms)
    : keeper_(std::move(keeper)), alarms_(std::move(alarms)), strand_(std::move(strand)) {
  if (const auto* binary = std::get_if<ContextBinary>(&recipe()))
    memory_use_ = {binary->bytes.bytes.size(), binary->spill_fill_bytes};
}

Program::~Program() {
  // The flights go there too, as freeing a signal is a call into the library.
  static_cast<void>(catching_allocation_failure([this] {
    strand_.post([keeper = keeper_, flights = std::move(idle_flights_)]() mutable {
      flights.clear();
      keeper->close();
    });
    return Status();
  }));
}

const Recipe& Program::recipe() const {
  return keeper_->recipe;
}

MemoryUse Program::memory_use() const {
  const std::lock_guard lock(mutex_);
  return memory_use_;
}

Status Program::persisting(const std::function<Status()>& attempt, const Watch& watch) const {
  for (int restarts = 0;; ++restarts) {
    Status done = attempt();
    if (done || !has_code(done.error(), abi::Code::restarted)) return done;
    if (keeper_->setup->session->is_in_safety_mode())
      return about("the NPU has restarted", done.error());
    if (restarts == most_restarts) {
      return Error{ErrorCode::execution_failed,
                   fmt::format("the NPU restarted {} times in a row: {}. The model may be what "
                               "crashes it; the kernel's log (dmesg) may say",
                               restarts + 1, done.error().message),
                   done.error().native_code};
    }
    keeper_->setup->session->log()(LogLevel::warning,
                                   "the NPU has restarted, so the model is loaded again");
    for (const auto end = Watch::Clock::now() + restarts * pause_after_restart;
         Watch::Clock::now() < end; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      QTIQNN_TRY(watch.check());
    }
  }
}

Status Program::run(const std::function<Status()>& task, const Watch& watch) const {
  return persisting([&] { return strand_.run(task, watch); }, watch);
}

Result<MemoryUse> Program::measure() {
  if (!std::holds_alternative<ContextBinary>(recipe()) ||
      keeper_->setup->session->is_in_safety_mode())
    return memory_use();
  // With no watch, nothing outlives this call.
  const auto ask = [&]() -> Status {
    const MemoryUse needs = QTIQNN_TRY(keeper_->measure());
    const std::lock_guard lock(mutex_);
    memory_use_ = needs;
    return {};
  };
  const Status asked = run(ask, {});
  if (!asked && is_restart(asked.error())) return asked.error();
  return memory_use();
}

Status Program::prepare(const NativeBuffers& buffers, const Watch& watch) {
  return run([keeper = keeper_, buffers] { return keeper->prepare(buffers); }, watch);
}

std::shared_ptr<Flight> Program::take_flight(const std::string& graph) {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Flight>>& idle = idle_flights_[graph];
  if (idle.empty()) return std::make_shared<Flight>(keeper_->setup->session);
  std::shared_ptr<Flight> flight = std::move(idle.back());
  idle.pop_back();
  return flight;
}

// Nothing starts behind an execution that was given up on. Work would pile up there, and that one
// might write into memory that a later one has been given.
Status Program::wait_for_abandoned(const Watch& watch) {
  const std::chrono::seconds patience(keeper_->setup->settings.watchdog_seconds);
  for (std::unique_lock lock(mutex_); !abandoned_.empty();) {
    const auto [flight, since] = abandoned_.front();
    lock.unlock();
    if (!QTIQNN_TRY(flight->wait_until(since + patience, watch))) {
      return fail(ErrorCode::execution_failed,
                  "the device has not answered for {} seconds; restart the program, or else the "
                  "board. If it is only slow, raise watchdog_seconds in the backend's config",
                  patience.count());
    }
    lock.lock();
    if (!abandoned_.empty() && abandoned_.front().first == flight) abandoned_.pop_front();
  }
  return {};
}

Status Program::fly(const std::string& graph, const Invocation& invocation) {
  while (true) {
    QTIQNN_TRY(wait_for_abandoned(invocation.watch));
    const std::shared_ptr<Flight> flight = take_flight(graph);
    QTIQNN_TRY(flight->load(invocation));
    strand_.post([keeper = keeper_, graph, flight] { keeper->launch(graph, flight); });
    Status done = flight->wait(invocation, alarms_);
    if (done || flight->is_given_up()) {
      const std::lock_guard lock(mutex_);
      if (done) idle_flights_[graph].push_back(flight);
      if (!done) abandoned_.emplace_back(flight, Watch::Clock::now());
      return done;
    }
    const Error& error = done.error();
    if (is_restart(error))
      strand_.post([keeper = keeper_, epoch = flight->epoch()] { keeper->discard(epoch); });
    const Ability suspect = flight->suspect(error);
    if (suspect == nullptr) return done;
    strand_.post([keeper = keeper_, suspect, error] { keeper->give_up(suspect, error); });
  }
}

Status Program::execute(const std::string& graph, const Invocation& invocation) {
  return persisting([&] { return fly(graph, invocation); }, invocation.watch);
}

Result<SharedBytes> Program::binary(const Watch& watch) {
  const auto bytes = std::make_shared<SharedBytes>();
  const Keeper::Work save = [bytes](NativeContext& context) -> Status {
    *bytes = QTIQNN_TRY(context.binary());
    return {};
  };
  QTIQNN_TRY(run([keeper = keeper_, save] { return keeper->with_context(save); }, watch));
  return *bytes;
}

Status Program::apply_section(const std::string& graph, std::span<const std::byte> section,
                              SectionKind kind, const Watch& watch) {
  const SharedBytes copy = QTIQNN_TRY(SharedBytes::allocate(section.size()));
  std::ranges::copy(section, copy.bytes.begin());
  const Keeper::Work apply = [=](NativeContext& context) {
    return context.apply_section(graph, copy.bytes, kind);
  };
  const std::string key = fmt::format("section {} of {}", static_cast<int>(kind), graph);
  return run([keeper = keeper_, key, apply] { return keeper->change(key, apply); }, watch);
}

Status Program::set_vtcm_retention(const std::string& graph, bool retain) {
  const Keeper::Work set = [=](NativeContext& context) {
    return context.set_vtcm_retention(graph, retain);
  };
  return run([&] { return keeper_->change("VTCM of " + graph, set); }, {});
}

void Program::vote_again() {
  strand_.post([keeper = keeper_] { keeper->vote(); });
}

}  // namespace qtiqnn::qnn
