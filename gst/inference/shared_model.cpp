#include "gst/inference/shared_model.h"

#include <optional>
#include <tuple>
#include <vector>

#include "gst/inference/log.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// Each has a lock of its own, so that elements wait for the model that they share and no other.
struct Entry {
  std::mutex mutex;
  std::optional<SharedModel> model;  // guarded by mutex until it is set
};

std::shared_ptr<Entry> entry_for(const Assignment& assignment, const ModelDescription& description,
                                 const InferenceProperties& properties) {
  const auto& [backend, source, context] = assignment;
  std::vector<std::string> packages;
  for (const OpPackage& package : backend.op_packages())
    packages.push_back(package.sha256() + package.provider());
  const std::tuple key{source.key(),
                       description.graph,
                       description.input_size ? to_string(*description.input_size) : "",
                       description.inputs ? to_string(*description.inputs) : "",
                       description.outputs,
                       backend.library(),
                       context.custom,
                       context.device,
                       packages,
                       backend.is_embedded() ? "" : properties.op_packages,
                       properties.safety,
                       properties.batch_size,
                       properties.threads,
                       properties.precision,
                       properties.priority,
                       properties.performance_profile};
  static std::mutex mutex;
  static std::map<std::remove_const_t<decltype(key)>, std::weak_ptr<Entry>>
      entries;  // guarded by mutex

  const std::lock_guard lock(mutex);
  std::erase_if(entries, [](const auto& item) { return item.second.expired(); });
  std::weak_ptr<Entry>& known = entries[key];
  std::shared_ptr<Entry> entry = known.lock();
  if (!entry) known = entry = std::make_shared<Entry>();
  return entry;
}

// With no element, since the model may outlive the one that loaded it. An error of the runtime's is
// a mere warning here: the element decides whether it ends the stream.
void log_to_gstreamer(LogLevel level, std::string_view message) {
  const GstDebugLevel as = level <= LogLevel::warning ? GST_LEVEL_WARNING
                           : level == LogLevel::info  ? GST_LEVEL_INFO
                                                      : GST_LEVEL_LOG;
  GST_CAT_LEVEL_LOG(qtiqnn_runtime_debug, as, nullptr, "%s", std::string(message).c_str());
}

}  // namespace

BackendRequest backend_request(const InferenceProperties& properties) {
  // Qualcomm's libraries slow down to write lines that nobody may want.
  const bool wants_all = gst_debug_category_get_threshold(qtiqnn_runtime_debug) >= GST_LEVEL_LOG;
  BackendRequest request{
      .name = properties.backend.empty() ? "auto" : properties.backend,
      .options = {log_to_gstreamer, wants_all ? LogLevel::debug : LogLevel::verbose,
                  properties.system_library},
      .op_packages = properties.op_packages,
      .device = properties.backend_device_id};
  if (!properties.backend_config.empty()) request.custom["config"] = properties.backend_config;
  if (properties.safety) {
    SafetyOptions& safety = request.options.safety.emplace();
    if (properties.load_deadline_ms > 0)
      safety.load_deadline = std::chrono::milliseconds(properties.load_deadline_ms);
  }
  return request;
}

Result<std::shared_ptr<SharedModel>> SharedModel::find_or_load(
    const Assignment& assignment, const ModelDescription& description,
    const InferenceProperties& properties, const CallOptions& call) {
  const std::shared_ptr<Entry> entry = entry_for(assignment, description, properties);
  const std::lock_guard lock(entry->mutex);
  if (!entry->model) {
    const LoadingSettings settings{
        .for_frames = true,
        .batch_size = properties.batch_size,
        .cache = QTIQNN_TRY(ContextCache::from_environment()),
        .context = assignment.context,
        .call = call,
    };
    entry->model.emplace(
        QTIQNN_TRY(load_model(assignment.source, description, assignment.backend, settings)),
        assignment.backend);
  }
  return std::shared_ptr<SharedModel>(entry, &*entry->model);
}

SharedModel::SharedModel(LoadedModel model, const Backend& backend)
    : model_(std::move(model)),
      backend_(backend.name()),
      is_in_safety_mode_(backend.safety().has_value()),
      dispatcher_(model_.context, model_.graph, model_.image->batch(),
                  backend.is_embedded() || backend.is_emulated() ? TensorPool::Memory::for_cpu
                                                                 : TensorPool::Memory::for_device) {
}

Result<SharedModel::FrameTensor> SharedModel::register_frame(const DmaBufImport& buffer,
                                                             std::size_t offset) {
  const std::lock_guard lock(mutex_);
  std::erase_if(frames_, [](const auto& item) { return item.second.expired(); });
  std::weak_ptr<const Tensor>& known = frames_[{buffer.id, offset}];
  if (std::shared_ptr<const Tensor> tensor = known.lock()) return FrameTensor{std::move(tensor)};
  auto tensor = std::make_shared<const Tensor>(QTIQNN_TRY(
      model_.context.register_memory({.fd = buffer.fd.get(), .offset = offset}, image().info)));
  known = tensor;
  return FrameTensor{std::move(tensor), true};
}

}  // namespace qtiqnn
