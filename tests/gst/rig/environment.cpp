// Starts GStreamer before the first test of every program that links the rig.

#include <gst/gst.h>
#include <gtest/gtest.h>

#include <string>

#include "gst/owners.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {
namespace {

class GstreamerEnvironment : public ::testing::Environment {
 public:
  void SetUp() override {
    const std::string program = take_string(g_file_read_link("/proc/self/exe", nullptr));
    const std::string folder = take_string(g_path_get_dirname(program.c_str()));
    const std::string plugin_folder =
        take_string(g_canonicalize_filename("../../gst", folder.c_str()));
    g_setenv("GST_PLUGIN_PATH_1_0", plugin_folder.c_str(), TRUE);
    g_setenv("GST_REGISTRY_1_0", (folder + "/registry.bin").c_str(), TRUE);
    g_setenv("QTIQNN_CACHE_DIR", cache_.path().c_str(), TRUE);
    gst_init(nullptr, nullptr);
    g_log_set_always_fatal(static_cast<GLogLevelFlags>(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING));

    const OwnedObject<GstPlugin> plugin(gst_plugin_load_by_name("qtiqnn"));
    ASSERT_NE(plugin, nullptr) << "the plugin is not built, or does not load";
    ASSERT_EQ(gst_plugin_get_filename(plugin.get()), plugin_folder + "/libgstqtiqnn.so");
    expect_requested_version();
  }

  // The leaks tracer reports here, with a warning that is fatal.
  void TearDown() override { gst_deinit(); }

 private:
  // A run that is meant for another GStreamer must not pass on the system's.
  static void expect_requested_version() {
    const char* requested = g_getenv("QTIQNN_GSTREAMER_VERSION");
    if (requested == nullptr) return;
    const std::string prefix = std::string(requested) + '.';
    const std::string core = take_string(gst_version_string()) + '.';
    ASSERT_TRUE(core.starts_with("GStreamer " + prefix)) << core;
    for (const char* name : {"coreelements", "videotestsrc"}) {
      const OwnedObject<GstPlugin> plugin(gst_plugin_load_by_name(name));
      ASSERT_NE(plugin, nullptr) << name;
      const std::string version = std::string(gst_plugin_get_version(plugin.get())) + '.';
      ASSERT_TRUE(version.starts_with(prefix)) << name << " is " << version;
    }
  }

  TemporaryFolder cache_;
};

[[maybe_unused]] const auto* const environment =
    ::testing::AddGlobalTestEnvironment(new GstreamerEnvironment);

}  // namespace
}  // namespace qtiqnn::test
