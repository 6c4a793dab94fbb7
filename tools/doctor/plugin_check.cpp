#include "tools/doctor/plugin_check.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gst/gst.h>
#include <qtiqnn/tensor.h>

#include "runtime/base/paths.h"
#include "tools/gstreamer_start.h"

namespace qtiqnn {
namespace {

constexpr const char* plugin_file_name = "libgstqtiqnn.so";

/// The plugin that came with this runtime, or nothing.
std::string own_plugin_path() {
  Dl_info runtime{};
  if (dladdr(reinterpret_cast<void*>(&element_count), &runtime) == 0) return {};
  // As it is installed, and as it is built.
  for (const char* folder : {"gstreamer-1.0", "../gst"}) {
    const std::string path =
        path_in(path_in(folder_of(runtime.dli_fname), folder), plugin_file_name);
    if (path_exists(path)) return absolute_path(path);
  }
  return {};
}

/// The registry keeps a file that once failed to load, under its file's name, and never says why.
Finding why_plugin_is_missing() {
  g_autoptr(GstPlugin) refused = gst_registry_lookup(gst_registry_get(), plugin_file_name);
  const std::string path =
      refused != nullptr ? gst_plugin_get_filename(refused) : own_plugin_path();
  if (path.empty()) {
    return {Finding::Grade::fault, "plugin", fmt::format("GStreamer finds no {}", plugin_file_name),
            "Install it with meson install, or set GST_PLUGIN_PATH to its folder"};
  }
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr) {
    return {Finding::Grade::fault, "plugin", fmt::format("{} does not load: {}", path, dlerror()),
            "Install what it lacks, or build it on this system. Then remove GStreamer's registry, "
            "which remembers the failure: rm ~/.cache/gstreamer-1.0/registry.*"};
  }
  if (refused != nullptr) {
    return {Finding::Grade::fault, "plugin", fmt::format("GStreamer has blacklisted {}", path),
            "Remove its registry: rm ~/.cache/gstreamer-1.0/registry.* If this comes back, build "
            "the plugin with this GStreamer"};
  }
  return {Finding::Grade::fault, "plugin", fmt::format("GStreamer does not search for {}", path),
          fmt::format("export GST_PLUGIN_PATH='{}'", folder_of(path))};
}

Finding plugin_finding() {
  if (const Status started = start_gstreamer(); !started)
    return {Finding::Grade::fault, "plugin", started.error().message, "Install GStreamer again"};
  g_autoptr(GstPlugin) listed = gst_registry_find_plugin(gst_registry_get(), "qtiqnn");
  if (listed == nullptr) return why_plugin_is_missing();
  const std::string path = gst_plugin_get_filename(listed);
  g_autoptr(GError) failure = nullptr;
  g_autoptr(GstPlugin) plugin = gst_plugin_load_file(path.c_str(), &failure);
  if (plugin == nullptr) {
    return {Finding::Grade::fault, "plugin",
            fmt::format("{} does not load: {}", path,
                        failure != nullptr ? failure->message : "it gives no reason"),
            "Install what it lacks, or build it on this system"};
  }
  const std::string_view version = gst_plugin_get_version(plugin);
  if (version != QTIQNN_VERSION) {
    return {Finding::Grade::fault, "plugin",
            fmt::format("{} is version {}, but this command is {}", path, version, QTIQNN_VERSION),
            "Remove the older installation, or set GST_PLUGIN_PATH to the newer plugin's folder"};
  }
  g_autofree char* gstreamer = gst_version_string();
  return {Finding::Grade::ok, "plugin", fmt::format("{} is {}, on {}", path, version, gstreamer)};
}

}  // namespace

IsolatedCheck plugin_check() {
  return {"plugin", "Another plugin may be the cause; try GST_DEBUG=4 gst-inspect-1.0 qtiqnn",
          [](const FindingSink& report, const Announce& announce) {
            announce("loading GStreamer's plugins");
            report(plugin_finding());
          }};
}

}  // namespace qtiqnn
