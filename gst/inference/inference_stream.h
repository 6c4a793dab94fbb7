#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <atomic>
#include <memory>
#include <optional>

#include "gst/frame/stream_orientation.h"
#include "gst/inference/allocation.h"
#include "gst/inference/model_loader.h"
#include "gst/inference/network.h"
#include "gst/inference/overload.h"
#include "gst/inference/properties.h"
#include "gst/inference/request_queue.h"
#include "gst/inference/stream_output.h"
#include "gst/inference/track_results.h"
#include "gst/memory/dmabuf_imports.h"

namespace qtiqnn {

/// What `qtiqnn` does. Upstream's streaming thread converts each frame, the model's dispatcher
/// infers, and the source pad's task attaches the tensors and pushes.
///
/// Locks are taken in this order: a pad's stream lock, and then any one of the object lock, the
/// queue's, the loader's and the dispatcher's.
class InferenceStream {
 public:
  explicit InferenceStream(GstBaseTransform* element)
      : element_(element),
        output_(element, queue_),
        loader_(GST_ELEMENT(element)),
        overload_(element) {}

  StreamOutput& output() { return output_; }
  ModelLoader& loader() { return loader_; }
  Overload& overload() { return overload_; }

  // For the thread that changes the state.
  bool load(const InferenceProperties& properties);
  void unload();

  // For the streaming thread, between `load` and `unload`.
  /// Adds the tensors to writable caps for the source pad, if they are to be exported.
  void announce_tensors(GstCaps* caps);
  bool set_caps(GstCaps* in, GstCaps* out);
  void propose_allocation(GstQuery* query, const FrameSettings& settings);
  void count_dropped_frame();
  GstFlowReturn submit(Owned<GstBuffer> frame, const FrameSettings& settings);
  /// Takes an event that can wait its turn among the frames, if there are any.
  bool queues(Owned<GstEvent>& event);
  /// Makes ready for any other serialised event to be passed on.
  void precede(GstEvent* event);

  /// Waits until every frame has left. False if the element is flushing or stopped: GStreamer
  /// passes on a serialised query, with the stream lock, in any state.
  bool drain();

  // For any thread.
  void note_reconfigure() { is_reconfiguring_ = true; }
  void begin_flush() { queue_.begin_flush(); }

 private:
  struct Input {
    Network network;
    StreamOrientation orientation;
    bool always_exports = false;
    bool dequantizes = false;
    bool exports = false;
    Allocation allocation;
    DmaBufImports imports;
    TrackResults track_results;
    GstVideoInfo info{};
    /// Frames since the last one that was inferred on, if any was.
    std::optional<int> skipped;
    bool follows_dropped_frame = false;
    bool warned_of_region = false;
    bool has_sought_tracker = false;
    bool warned_of_tensors = false;
  };

  /// In pictures, and in frames.
  std::size_t most_jobs(const FrameSettings& settings) const;
  std::size_t most_frames(const FrameSettings& settings) const;

  /// False if its tensors need other caps, which downstream refuses.
  bool take_next_model();
  bool skips(GstBuffer* frame, const FrameSettings& settings);
  Overload::Load note_load(const Request& next, const FrameSettings& settings);
  GstFlowReturn wait_for_room(Request& request, const FrameSettings& settings);
  Result<GstFlowReturn> prepare(Request& request, const FrameSettings& settings);
  std::vector<Region> regions_in(const MappedFrame& frame, const RegionChoice& choice);
  bool reuses(Request& request, const Region& region, const PixelRectangle& picture,
              const FrameSettings& settings);

  GstBaseTransform* const element_;
  RequestQueue queue_;
  StreamOutput output_;
  ModelLoader loader_;
  Overload overload_;
  std::atomic<bool> is_reconfiguring_ = false;

  // Guarded by the sink pad's stream lock.
  std::optional<Input> input_;
};

}  // namespace qtiqnn
