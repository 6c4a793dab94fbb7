#pragma once

#include <memory>
#include <vector>

#include "gst/inference/job.h"
#include "gst/meta/frame_size.h"
#include "gst/meta/inference.h"
#include "gst/owners.h"

namespace qtiqnn {

class ExportedOutputs;
class SharedModel;

/// A frame on its way through the element.
struct Request {
  /// The frame itself, or one of its regions.
  struct Picture {
    Ticket ticket;
    /// For the frame's meta, once the job has filled its tensors.
    Inference inference;
    /// The job reads the frame's own memory.
    bool is_bound = false;
  };

  /// A region that gets what an earlier frame's picture of its track did.
  struct Reuse {
    std::shared_ptr<const Job> job;
    Inference inference;
  };

  /// Keeps a model running that the element has changed for another.
  std::shared_ptr<SharedModel> model;
  std::shared_ptr<const Stage> stage;
  /// Writable, and as it is to leave.
  Owned<GstBuffer> frame;
  /// A frame that is not skipped may still have no picture, if it has no region.
  bool is_skipped = false;
  std::vector<Picture> pictures;
  std::vector<Reuse> reuses;
  /// The regions that `max-regions` left no room for.
  std::vector<Box> left_out;
  bool dequantizes = false;
  /// Set if the frame also gets a GstTensorMeta, whose coordinates are in pixels of this size.
  std::shared_ptr<const ExportedOutputs> exported;
  FrameSize size;

  /// When the frame came, but for any time that it then waited for downstream.
  Clock::time_point arrival;
  Clock::duration preprocess_time{};

  /// In place of all else: an event that keeps its place between two frames.
  Owned<GstEvent> event;
};

}  // namespace qtiqnn
