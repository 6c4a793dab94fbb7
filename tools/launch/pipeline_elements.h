#pragma once

#include <gst/gst.h>

#include <vector>

namespace qtiqnn {

/// The elements that a launch line names, in its order: those within its brackets too, but none of
/// an element's own children. That set never changes, so no lock is taken.
inline std::vector<GstElement*> elements_of(GstElement* pipeline) {
  std::vector<GstElement*> elements;
  // A bin lists its newest child first.
  for (const GList* child = g_list_last(GST_BIN_CHILDREN(pipeline)); child; child = child->prev) {
    GstElement* element = GST_ELEMENT(child->data);
    const std::vector<GstElement*> found =
        G_OBJECT_TYPE(element) == GST_TYPE_BIN ? elements_of(element) : std::vector{element};
    elements.insert(elements.end(), found.begin(), found.end());
  }
  return elements;
}

}  // namespace qtiqnn
