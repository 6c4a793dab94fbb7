#pragma once

#include <gst/gst.h>

#include <exception>
#include <new>
#include <utility>

namespace qtiqnn {

/// Runs `work`. An exception, which GStreamer's C frames could not unwind, becomes an error on
/// `element`'s bus instead. Every function that GStreamer calls does its C++ work in here.
template <typename Work>
void guarded(void* element, Work&& work) noexcept {
  try {
    std::forward<Work>(work)();
  } catch (const std::exception& exception) {
    char* text = dynamic_cast<const std::bad_alloc*>(&exception) != nullptr
                     ? g_strdup("out of memory")
                     : g_strdup_printf("internal failure: %s", exception.what());
    gst_element_message_full(GST_ELEMENT(element), GST_MESSAGE_ERROR, GST_LIBRARY_ERROR,
                             GST_LIBRARY_ERROR_FAILED, text, nullptr, __FILE__, GST_FUNCTION,
                             __LINE__);
  }
}

/// The same for work with an outcome: gives `on_exception` if it throws.
///
///     return guarded(self, GST_FLOW_ERROR, [&] { return self->state->draw(buffer); });
template <typename T, typename Work>
T guarded(void* element, T on_exception, Work&& work) noexcept {
  T outcome = on_exception;
  guarded(element, [&] { outcome = std::forward<Work>(work)(); });
  return outcome;
}

}  // namespace qtiqnn
