#include <qtiqnn/graph.h>

#include "runtime/core/bound_tensors.h"
#include "runtime/core/generations.h"
#include "runtime/core/native_engine.h"
#include "runtime/core/request.h"
#include "runtime/core/safety/loading.h"
#include "runtime/core/safety/process_priority.h"
#include "runtime/core/states.h"

namespace qtiqnn {
namespace {

using safety::CallKind;
using State = detail::GraphState;

Status run_bound(Request& request, const BoundTensors& tensors) {
  tensors.read_buffers();
  QTIQNN_TRY(request.run(tensors.inputs(), tensors.outputs()));
  tensors.write_buffers();
  return {};
}

class QueuedRequest final : public AsyncQueue::Request {
 public:
  QueuedRequest(std::shared_ptr<const State> graph, qtiqnn::Request request, BoundTensors tensors,
                Completion done)
      : graph_(std::move(graph)),
        request_(std::move(request)),
        tensors_(std::move(tensors)),
        done_(std::move(done)) {
    request_.enqueue();
  }

  void run() override {
    done_(graph_->context->log.guard([&] { return run_bound(request_, tensors_); }));
  }
  const Watch& watch() const override { return request_.watch(); }

 private:
  std::shared_ptr<const State> graph_;
  qtiqnn::Request request_;
  BoundTensors tensors_;
  Completion done_;
};

Status submit(const std::shared_ptr<State>& graph, Request request, BoundTensors tensors,
              Completion done, WhenFull when_full) {
  if (!done)
    return fail(ErrorCode::invalid_argument, "an asynchronous execution needs a completion");
  QTIQNN_TRY(request.check(tensors.inputs(), tensors.outputs()));
  const Priority priority = request.priority();
  return graph->context->queue.submit(
      std::make_unique<QueuedRequest>(graph, std::move(request), std::move(tensors),
                                      std::move(done)),
      priority, when_full);
}

}  // namespace

const std::string& Graph::name() const {
  return state_->name;
}

std::vector<TensorInfo> Graph::inputs() const {
  return state_->current()->inputs;
}

std::vector<TensorInfo> Graph::outputs() const {
  return state_->current()->outputs;
}

std::vector<std::string> Graph::output_layers() const {
  return state_->current()->output_layers;
}

ModelNotes Graph::notes() const {
  return state_->current()->notes;
}

Status Graph::set_model(Model model) {
  return state_->context->log.guard([&] {
    // Taken out of the argument, which may live until the caller has finalized the graph.
    Model taken = std::move(model);
    if (taken.name() != name()) taken = taken.with_name(name());
    const std::lock_guard lock(state_->context->changing);
    return adopt_source(*state_, Internals::state(taken));
  });
}

Status Graph::finalize(const CallOptions& call) {
  return state_->context->log.guard([&]() -> Status {
    const Call begun = QTIQNN_TRY(Call::begin(call));
    const std::lock_guard lock(state_->context->changing);
    if (check_finalized(*state_)) return {};
    QTIQNN_TRY(NextGeneration::make_with_pending(*state_, {}, begun)).commit();
    return {};
  });
}

Status Graph::update_tensors(const std::vector<TensorUpdate>& updates) {
  return state_->context->log.guard([&]() -> Status {
    const std::lock_guard lock(state_->context->changing);
    const GraphForm none(name());
    const GraphForm& form = state_->source ? state_->source->form : none;
    Updates checked;
    for (const TensorUpdate& update : updates) {
      QTIQNN_TRY(check_update(update, form));
      if (form.updatable(update.name)->of_context) {
        return fail(ErrorCode::incompatible_update,
                    "tensor \"{}\" is the context's; update it through the context", update.name);
      }
      checked.add(QTIQNN_TRY(with_own_value(update)));
    }
    state_->pending.add(checked);
    return {};
  });
}

Status Graph::set_priority(std::optional<Priority> priority) {
  return state_->context->log.guard([&]() -> Status {
    if (priority) {
      QTIQNN_TRY(check_priority(*priority));
      QTIQNN_TRY(safety::check_process_priority(*priority));
    }
    const std::lock_guard lock(state_->mutex);
    state_->priority = priority;
    return {};
  });
}

Status Graph::set_vtcm_retention(bool retain) {
  const ContextCore& context = *state_->context;
  return context.log.guard([&]() -> Status {
    QTIQNN_TRY(safety::forbid(*context.backend, "the call that retains VTCM"));
    const NativeEngine* native = context.engine->native();
    if (native == nullptr) {
      return fail(ErrorCode::unsupported,
                  "the cpu backend has no VTCM to retain; only an HTP backend does");
    }
    const std::shared_ptr<const Generation> generation = state_->current();
    if (!generation->executable) return not_finalized(*state_);
    return native->set_vtcm_retention(*generation->executable, retain);
  });
}

MemoryUse Graph::memory_use() const {
  const std::shared_ptr<const Generation> generation = state_->current();
  return generation->executable ? generation->executable->memory_use() : MemoryUse();
}

Result<std::vector<Tensor>> Graph::allocate_inputs() const {
  return allocate_all(state_->current()->inputs);
}

Result<std::vector<Tensor>> Graph::allocate_outputs() const {
  return allocate_all(state_->current()->outputs);
}

Result<std::vector<Tensor>> Graph::execute(const TensorMap& inputs, const CallOptions& call) const {
  return state_->context->log.guard([&]() -> Result<std::vector<Tensor>> {
    Request request = QTIQNN_TRY(Request::begin(*state_, call));
    const BoundTensors tensors = QTIQNN_TRY(BoundTensors::by_name(request.generation(), inputs));
    QTIQNN_TRY(request.check(tensors.inputs(), tensors.outputs()));
    QTIQNN_TRY(run_bound(request, tensors));
    return tensors.outputs();
  });
}

Status Graph::execute(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                      const CallOptions& call) const {
  return state_->context->log.guard([&]() -> Status {
    Request request = QTIQNN_TRY(Request::begin(*state_, call));
    QTIQNN_TRY(request.check(inputs, outputs));
    return request.run(inputs, outputs);
  });
}

Status Graph::execute_async(std::vector<Tensor> inputs, std::vector<Tensor> outputs,
                            Completion done, const CallOptions& call, WhenFull when_full) const {
  return state_->context->log.guard([&]() -> Status {
    Request request = QTIQNN_TRY(Request::begin(*state_, call, CallKind::asynchronous));
    return submit(state_, std::move(request), {std::move(inputs), std::move(outputs)},
                  std::move(done), when_full);
  });
}

Status Graph::execute_buffers(const BufferMap& inputs, const BufferMap& outputs,
                              const CallOptions& call) const {
  return state_->context->log.guard([&]() -> Status {
    Request request = QTIQNN_TRY(Request::begin(*state_, call));
    const BoundTensors tensors =
        QTIQNN_TRY(BoundTensors::to_buffers(request.generation(), inputs, outputs));
    QTIQNN_TRY(request.check(tensors.inputs(), tensors.outputs()));
    return run_bound(request, tensors);
  });
}

Status Graph::execute_buffers_async(const BufferMap& inputs, const BufferMap& outputs,
                                    Completion done, const CallOptions& call,
                                    WhenFull when_full) const {
  return state_->context->log.guard([&]() -> Status {
    Request request = QTIQNN_TRY(Request::begin(*state_, call, CallKind::asynchronous));
    BoundTensors tensors =
        QTIQNN_TRY(BoundTensors::to_buffers(request.generation(), inputs, outputs));
    return submit(state_, std::move(request), std::move(tensors), std::move(done), when_full);
  });
}

}  // namespace qtiqnn
