#include <gst/gst.h>

// Each is defined beside its element, with GST_ELEMENT_REGISTER_DEFINE.
GST_ELEMENT_REGISTER_DECLARE(qtiqnn)
GST_ELEMENT_REGISTER_DECLARE(qtiqnnimage)
GST_ELEMENT_REGISTER_DECLARE(qtiqnnjson)
GST_ELEMENT_REGISTER_DECLARE(qtiqnnoverlay)
GST_ELEMENT_REGISTER_DECLARE(qtiqnnpostprocess)
GST_ELEMENT_REGISTER_DECLARE(qtiqnnsrc)
GST_ELEMENT_REGISTER_DECLARE(qtiqnntracker)

namespace {

gboolean register_elements(GstPlugin* plugin) {
  gboolean registered = TRUE;
  registered &= GST_ELEMENT_REGISTER(qtiqnn, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnnimage, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnnjson, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnnoverlay, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnnpostprocess, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnnsrc, plugin);
  registered &= GST_ELEMENT_REGISTER(qtiqnntracker, plugin);
  return registered;
}

}  // namespace

// GST_PLUGIN_DEFINE reads the source package's name from this macro.
#define PACKAGE "qtiqnn"

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, qtiqnn, "Runs neural networks on video",
                  register_elements, QTIQNN_VERSION, "BSD", "qtiqnn", "Unknown package origin")
