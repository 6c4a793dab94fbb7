#include "gst/inference/properties.h"

#include <array>
#include <iterator>
#include <string_view>

#include "gst/inference/tensor_export.h"
#include "gst/property_table.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

using P = InferenceProperties;
using Order = ModelDescription::ChannelOrder;
using Fit = ModelDescription::Resize;

GType channel_order_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(Order::rgb), "Red, green, blue", "rgb"},
      {static_cast<int>(Order::bgr), "Blue, green, red", "bgr"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnChannelOrder", values);
  return type;
}

GType resize_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(Fit::automatic),
       "As described; else stretch objects, crop frames for a classifier, or letterbox", "auto"},
      {static_cast<int>(Fit::letterbox), "Keep the shape, centred between borders", "letterbox"},
      {static_cast<int>(Fit::letterbox_top_left),
       "Keep the shape, with a border to the right or below", "letterbox-top-left"},
      {static_cast<int>(Fit::stretch), "Fill the input with the whole picture", "stretch"},
      {static_cast<int>(Fit::crop), "Keep the shape, and fill the input with the middle", "crop"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnResize", values);
  return type;
}

GType precision_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(Precision::full), "The model's own types", "full"},
      {static_cast<int>(Precision::fast), "bf16 or fp16, where the processor has them", "fast"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnPrecision", values);
  return type;
}

GType performance_profile_type() {
  constexpr auto count = static_cast<std::size_t>(PerformanceProfile::extreme_power_saver) + 1;
  static const auto values = [] {
    std::array<GEnumValue, count + 1> table{};
    for (int value = 0; value < static_cast<int>(count); ++value) {
      const char* name = g_intern_string(std::string(to_string(PerformanceProfile{value})).c_str());
      table[value] = {value, name, name};
    }
    return table;
  }();
  static const GType type = g_enum_register_static("GstQtiqnnPerformanceProfile", values.data());
  return type;
}

GType priority_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(Priority::low), "Low", "low"},
      {static_cast<int>(Priority::normal), "Normal", "normal"},
      {static_cast<int>(Priority::normal_high), "Between normal and high", "normal-high"},
      {static_cast<int>(Priority::high), "High", "high"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnPriority", values);
  return type;
}

GType profiling_level_type() {
  static const GEnumValue values[] = {
      {0, "No profile", "off"},
      {static_cast<int>(ProfilingLevel::basic), "The time of each inference", "basic"},
      {static_cast<int>(ProfilingLevel::detailed), "Also that of each layer", "detailed"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnProfilingLevel", values);
  return type;
}

GType inference_region_type() {
  static const GEnumValue values[] = {
      {static_cast<int>(InferenceRegion::full_frame), "The frame", "full-frame"},
      {static_cast<int>(InferenceRegion::roi_list), "Each object that was found earlier",
       "roi-list"},
      {},
  };
  static const GType type = g_enum_register_static("GstQtiqnnInferenceRegion", values);
  return type;
}

constexpr Property<P> property_table[] = {
    {"model",
     to<&P::model>,
     "Model",
     "An ONNX, TFLite or .qctx file, a QNN context binary, DLC or model library, a model's folder, "
     "or the name of a model that \"qtiqnn fetch\" has fetched",
     {},
     {},
     true},
    {"model-info", to<&P::model_info>, "Model description",
     "The model's .modelinfo file, if it is not beside the model"},
    {"backend", to<&P::backend>, "Backend",
     "What runs the model: cpu, htp, gpu, or the path of a QNN backend library. auto takes the NPU "
     "where a real one works and suits the model, and else the CPU"},
    {"system-library", to<&P::system_library>, "System library",
     "Qualcomm's libQnnSystem.so (unset: the one beside the backend's library)"},
    {"backend-config", to<&P::backend_config>, "Backend config",
     "For a QNN backend: the JSON config of Qualcomm's context generator, or its path"},
    {"backend-device-id",
     to<&P::backend_device_id>,
     "Backend device",
     "Which of the backend's devices runs the model",
     {},
     {{0, 255}}},
    {"graph", to<&P::graph>, "Graph",
     "Which graph of a context binary or a TFLite model to run (unset: as described, else the "
     "first)"},
    {"inputs", to<&P::inputs>, "Further inputs",
     "What each input besides the picture takes, as in \"size=frame-width,frame-height; "
     "ratio=0.25; state=previous:next_state\" (unset: as described)"},
    {"outputs", to<&P::outputs>, "Outputs",
     "The outputs to compute and attach, comma-separated, in order (unset: as described, else "
     "all)"},
    {"pixel-mean", to<&P::pixel_mean>, "Pixel mean",
     "input = (pixel - mean) / std, with pixels from 0 to 255. One number, or three in the "
     "model's channel order (unset: as described)"},
    {"pixel-std", to<&P::pixel_std>, "Pixel deviation",
     "The divisor that goes with pixel-mean: one number or three (unset: as described)"},
    {"channel-order", to<&P::channel_order>, "Channel order",
     "The order of the model's colour channels. A model with one channel gets luma (unset: as "
     "described, else rgb)",
     channel_order_type},
    {"resize", to<&P::resize>, "Resize", "How the picture is fitted to the model's input",
     resize_type},
    {"pad-value",
     to<&P::pad_value>,
     "Pad value",
     "The pixel value of a letterbox's borders (unset: as described, else 0)",
     {},
     {{0, 255}}},
    {"video-direction", to<&P::video_direction>, "Video direction",
     "What turns the picture upright for the model; auto follows the orientation tag. The video "
     "and the results keep the frame's own orientation",
     gst_video_orientation_method_get_type},
    {"input-size", to<&P::input_size>, "Input size",
     "WIDTHxHEIGHT, for a model that leaves its size free (unset: as described)"},
    {"region",
     to<&P::region>,
     "Region",
     "The only part of the frame to look at: x,y,width,height, in its pixels as it is stored "
     "(unset: all of it)",
     {},
     {},
     true},
    {"inference-interval",
     to<&P::inference_interval>,
     "Inference interval",
     "Infer on every Nth frame, and pass the others on",
     {},
     {{1, G_MAXINT}},
     true},
    {"inference-region", to<&P::inference_region>, "Inference region",
     "Whether to infer on the frame, or as a cascade on its objects", inference_region_type},
    {"object-class",
     to<&P::object_class>,
     "Object class",
     "For roi-list: the objects to infer on, written as for qtiqnnpostprocess's classes (unset: "
     "all)",
     {},
     {},
     true},
    {"max-regions",
     to<&P::max_regions>,
     "Maximum regions",
     "For roi-list: infer on only so many of a frame's best objects (0: all)",
     {},
     {{0, G_MAXINT}},
     true},
    {"reclassify-interval",
     to<&P::reclassify_interval>,
     "Reclassify interval",
     "For roi-list after a tracker: infer on a track once in so many frames, and reuse the result "
     "on the others (0: only once)",
     {},
     {{0, G_MAXINT}},
     true},
    {"max-requests",
     to<&P::max_requests>,
     "Maximum requests",
     "Frames or regions that are being converted, wait or are being inferred on (0: enough to keep "
     "the model busy)",
     {},
     {{0, 1024}},
     true},
    {"batch-size",
     to<&P::batch_size>,
     "Batch size",
     "Frames and regions, of any element with this model, for one inference. It may not differ "
     "from a fixed batch (0: the model's own, else 1)",
     {},
     {{0, 256}}},
    {"batch-timeout-ms",
     to<&P::batch_timeout_ms>,
     "Batch timeout",
     "How many milliseconds a batch waits to be filled",
     {},
     {{0, an_hour_in_ms}},
     true},
    {"deadline-ms",
     to<&P::deadline_ms>,
     "Deadline",
     "How many milliseconds one inference may take. After that, its frame goes on without its "
     "tensors (0: no limit). In safety mode the stream ends, and 0 is one second",
     {},
     {{0, an_hour_in_ms}},
     true},
    {"threads",
     to<&P::threads>,
     "Threads",
     "CPU threads for an inference (0: the fast cores that this process may use)",
     {},
     {{0, 256}}},
    {"precision", to<&P::precision>, "Precision", "How few bits a float model may compute in",
     precision_type},
    {"performance-profile", to<&P::performance_profile>, "Performance profile",
     "The NPU's clocks, or how many CPU threads work and how long they stay awake after a frame",
     performance_profile_type},
    {"priority", to<&P::priority>, "Priority",
     "An inference stands aside for those of higher priority: on the NPU, or in this process if "
     "CPU cores are short",
     priority_type},
    {"profiling-level",
     to<&P::profiling_level>,
     "Profiling level",
     "Post a qtiqnn-profile message with the times of each inference",
     profiling_level_type,
     {},
     true},
    {"dequantize", to<&P::dequantize>, "Dequantize",
     "Give an application that reads the tensor meta float32 copies of quantised and float16 "
     "outputs. Decoders need none"},
    {"export-tensors", to<&P::export_tensors>, "Export tensors",
     "Also attach the outputs as a GstTensorMeta, even if no element downstream asks for that in "
     "its caps"},
    {"op-packages", to<&P::op_packages>, "Op packages",
     "Libraries of custom operators, as path:provider[:target][:sha256], comma-separated"},
    {"safety", to<&P::safety>, "Safety mode",
     "Run only a binary from \"qtiqnn compile --safety\", on a named backend, after its "
     "known-answer test. A missed deadline, NaN or an infinity ends the stream. It is not "
     "certified"},
    {"load-deadline-ms",
     to<&P::load_deadline_ms>,
     "Load deadline",
     "In safety mode: how long opening the backend may take, and then loading and testing the "
     "model (0: 30 seconds)",
     {},
     {{0, an_hour_in_ms}}},
};

template <typename T>
Status parse_if_set(std::string_view name, const std::string& text,
                    Result<T> (*parse)(std::string_view), std::optional<T>& setting) {
  if (!text.empty()) setting = QTIQNN_TRY(about(name, parse(text)));
  return {};
}

}  // namespace

const guint InferenceProperties::first_free_id = std::size(property_table) + 1;

void InferenceProperties::install(GObjectClass* type) {
  install_properties(type, property_table, Changes::as_each_row_says);
}

bool InferenceProperties::set(guint id, const GValue* value) {
  return store_property(property_table, *this, id, value);
}

bool InferenceProperties::get(guint id, GValue* value) const {
  return load_property(property_table, *this, id, value);
}

Result<FrameSettings> InferenceProperties::frame_settings() const {
  FrameSettings settings{.inference_interval = inference_interval,
                         .max_regions = static_cast<std::size_t>(max_regions),
                         .reclassify_interval = reclassify_interval,
                         .max_requests = static_cast<std::size_t>(max_requests),
                         .batch_timeout = std::chrono::milliseconds(batch_timeout_ms)};
  if (deadline_ms > 0) settings.deadline = std::chrono::milliseconds(deadline_ms);
  if (profiling_level != ProfilingLevel{}) settings.profiling = profiling_level;
  QTIQNN_TRY(parse_if_set("region", region, parse_area, settings.regions.area));
  settings.regions.labels = QTIQNN_TRY(about("object-class", parse_name_list(object_class)));
  return settings;
}

Result<ModelDescription> InferenceProperties::overrides() const {
  if (video_direction == GST_VIDEO_ORIENTATION_CUSTOM) {
    return fail(ErrorCode::invalid_argument,
                "video-direction=custom names no direction; use auto, identity, 90r, 180, 90l, "
                "horiz, vert, ul-lr or ur-ll");
  }
  if (inference_region == InferenceRegion::full_frame &&
      (!object_class.empty() || max_regions > 0 || reclassify_interval != 1)) {
    return fail(ErrorCode::invalid_argument,
                "object-class, max-regions and reclassify-interval choose among earlier objects, "
                "so they need inference-region=roi-list");
  }
  if (export_tensors && inference_region == InferenceRegion::roi_list) {
    return fail(ErrorCode::invalid_argument,
                "a GstTensorMeta cannot say which object it is of, so export-tensors needs "
                "inference-region=full-frame");
  }
  if (load_deadline_ms > 0 && !safety)
    return fail(ErrorCode::invalid_argument, "load-deadline-ms needs safety=true");
  if (export_tensors) QTIQNN_TRY(check_tensor_export());
  ModelDescription description{.channel_order = channel_order, .pad_value = pad_value};
  if (resize != Fit::automatic) description.resize = resize;
  QTIQNN_TRY(parse_if_set("inputs", inputs, parse_input_feeds, description.inputs));
  QTIQNN_TRY(parse_if_set("outputs", outputs, parse_name_list, description.outputs));
  QTIQNN_TRY(parse_if_set("pixel-mean", pixel_mean, parse_pixel_mean, description.pixel_mean));
  QTIQNN_TRY(parse_if_set("pixel-std", pixel_std, parse_pixel_std, description.pixel_std));
  QTIQNN_TRY(parse_if_set("input-size", input_size, parse_input_size, description.input_size));
  return description;
}

}  // namespace qtiqnn
