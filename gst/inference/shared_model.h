#pragma once

#include <qtiqnn/result.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "gst/inference/dispatcher.h"
#include "gst/inference/properties.h"
#include "gst/memory/dmabuf_imports.h"
#include "models/assignment.h"
#include "models/loaded_model.h"

namespace qtiqnn {

/// With its log in GStreamer's.
BackendRequest backend_request(const InferenceProperties& properties);

/// A model, with its threads and its pools, for every element that has the same settings. It is
/// thread-safe.
class SharedModel {
 public:
  /// Loads it for frames, unless somebody in the process holds it.
  static Result<std::shared_ptr<SharedModel>> find_or_load(const Assignment& assignment,
                                                           const ModelDescription& description,
                                                           const InferenceProperties& properties,
                                                           const CallOptions& call);

  SharedModel(LoadedModel model, const Backend& backend);

  const Graph& graph() const { return model_.graph; }
  const ImageInput& image() const { return *model_.image; }
  /// The engine's own name, never "auto".
  const std::string& backend() const { return backend_; }
  bool is_in_safety_mode() const { return is_in_safety_mode_; }
  Dispatcher& dispatcher() { return dispatcher_; }

  /// An element holds this while it feeds the model.
  std::shared_ptr<const void> join() const { return members_; }
  bool has_several_members() const { return members_.use_count() > 2; }

  struct FrameTensor {
    /// The registration lasts while any element holds this.
    std::shared_ptr<const Tensor> tensor;
    bool is_new = false;
  };
  /// Part of a dmabuf as the image input.
  Result<FrameTensor> register_frame(const DmaBufImport& buffer, std::size_t offset);

 private:
  LoadedModel model_;
  const std::string backend_;
  const bool is_in_safety_mode_;
  Dispatcher dispatcher_;
  const std::shared_ptr<const void> members_ = std::make_shared<char>();

  std::mutex mutex_;
  // A context takes a buffer only once, but a tee may bring it to several elements.
  std::map<std::pair<BufferId, std::size_t>, std::weak_ptr<const Tensor>>
      frames_;  // guarded by mutex_
};

}  // namespace qtiqnn
