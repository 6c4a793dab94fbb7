#pragma once

#include <gst/video/video.h>
#include <qtiqnn/performance.h>
#include <qtiqnn/profile.h>
#include <qtiqnn/result.h>

#include <chrono>
#include <optional>
#include <string>

#include "gst/inference/regions.h"
#include "models/description.h"

namespace qtiqnn {

enum class InferenceRegion { full_frame, roi_list };

/// The properties that are read anew for each frame.
struct FrameSettings {
  int inference_interval = 1;
  RegionChoice regions;
  /// 0 means all.
  std::size_t max_regions = 0;
  int reclassify_interval = 1;
  /// 0 leaves it to the element.
  std::size_t max_requests = 0;
  std::chrono::milliseconds batch_timeout{};
  std::optional<std::chrono::milliseconds> deadline;
  std::optional<ProfilingLevel> profiling;
};

/// The properties of `qtiqnn` as the user set them. Text that is empty was not set.
struct InferenceProperties {
  /// Installs them with the ids from 1 to below `first_free_id`.
  static void install(GObjectClass* type);
  static const guint first_free_id;

  /// These say whether `id` is one of those.
  bool set(guint id, const GValue* value);
  bool get(guint id, GValue* value) const;

  /// Those that were set, and so take the place of the model's description. An error, here and
  /// below, names the property.
  Result<ModelDescription> overrides() const;
  Result<FrameSettings> frame_settings() const;

  std::string model;
  std::string model_info;
  std::string backend = "auto";
  std::string system_library;
  std::string backend_config;
  int backend_device_id = 0;
  std::string graph;
  std::string inputs;
  std::string outputs;
  std::string pixel_mean;
  std::string pixel_std;
  std::optional<ModelDescription::ChannelOrder> channel_order;
  ModelDescription::Resize resize = ModelDescription::Resize::automatic;
  std::optional<int> pad_value;
  GstVideoOrientationMethod video_direction = GST_VIDEO_ORIENTATION_AUTO;
  std::string input_size;
  std::string region;
  int inference_interval = 1;
  InferenceRegion inference_region = InferenceRegion::full_frame;
  std::string object_class;
  int max_regions = 0;
  int reclassify_interval = 1;
  int max_requests = 0;
  int batch_size = 0;
  int batch_timeout_ms = 10;
  int deadline_ms = 0;
  int threads = 0;
  Precision precision = Precision::full;
  PerformanceProfile performance_profile = PerformanceProfile::standard;
  Priority priority = Priority::normal;
  /// Its zero is for off.
  ProfilingLevel profiling_level{};
  bool dequantize = false;
  bool export_tensors = false;
  std::string op_packages;
  bool safety = false;
  int load_deadline_ms = 0;
};

}  // namespace qtiqnn
