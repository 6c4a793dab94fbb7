#include "gst/inference/model_loader.h"

#include <gst/base/gstbasetransform.h>
#include <pthread.h>

#include <utility>

#include "gst/bus_errors.h"
#include "gst/exception_guard.h"
#include "gst/stage_queries.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// A model that the postprocess element cannot decode would end the stream.
Result<Network> load_if_decodable(GstElement* element, const InferenceProperties& properties,
                                  const CallOptions& call) {
  Network network = QTIQNN_TRY(Network::load(element, properties, call));
  QTIQNN_TRY(Status(ask_peer(GST_BASE_TRANSFORM(element)->srcpad,
                             DecodingQuery{*network.stage(), network.signature()})
                        .verdict));
  return network;
}

}  // namespace

// A network that is dropped is declared before the lock throughout, since it may take a while to
// go.

void ModelLoader::open() {
  const std::lock_guard lock(mutex_);
  open_ = true;
}

void ModelLoader::close() {
  std::optional<Network> dropped;
  std::unique_lock lock(mutex_);
  open_ = false;
  wish_.reset();
  dropped.swap(loaded_);
  signal_.trigger();
  changed_.notify_all();
  std::thread thread = std::move(thread_);
  lock.unlock();
  if (thread.joinable()) thread.join();
}

void ModelLoader::request(const InferenceProperties& properties) {
  const std::lock_guard lock(mutex_);
  if (!open_) return;
  wish_ = properties;
  signal_.trigger();
  changed_.notify_all();
  if (!thread_.joinable()) thread_ = std::thread([this] { guarded(element_, [this] { work(); }); });
}

std::optional<Network> ModelLoader::take_loaded() {
  const std::lock_guard lock(mutex_);
  return std::exchange(loaded_, std::nullopt);
}

void ModelLoader::work() {
  pthread_setname_np(pthread_self(), "qtiqnn:load");
  while (true) {
    std::optional<Network> dropped;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !open_ || wish_; });
    if (!open_) return;
    const InferenceProperties properties = *std::exchange(wish_, std::nullopt);
    const CallOptions call{.signal = signal_ = Signal()};
    lock.unlock();

    Result<Network> network =
        catching_allocation_failure([&] { return load_if_decodable(element_, properties, call); });
    lock.lock();
    const bool is_wanted = open_ && !wish_;
    if (is_wanted && network) dropped = std::exchange(loaded_, std::move(*network));
    lock.unlock();
    if (!is_wanted || network) continue;
    const Error refusal = about("the model is not changed", network.error());
    // To go on with the earlier model is to fall back.
    properties.safety ? post_error(element_, refusal) : post_warning(element_, refusal);
  }
}

}  // namespace qtiqnn
