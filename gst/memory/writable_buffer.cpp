#include "gst/memory/writable_buffer.h"

#include <gst/allocators/allocators.h>
#include <gst/video/video.h>

#include <memory>

#include "gst/exception_guard.h"

namespace qtiqnn {
namespace {

GstMemory* around_dmabuf(GstBuffer* original, GstMemory* memory) {
  const OwnedObject<GstAllocator> allocator(gst_dmabuf_allocator_new());
  GstMemory* view =
      gst_dmabuf_allocator_alloc_with_flags(allocator.get(), gst_dmabuf_memory_get_fd(memory),
                                            memory->maxsize, GST_FD_MEMORY_FLAG_DONT_CLOSE);
  gst_memory_resize(view, static_cast<gssize>(memory->offset), memory->size);
  GST_MINI_OBJECT_FLAG_SET(view, GST_MEMORY_FLAG_READONLY);
  gst_mini_object_weak_ref(
      GST_MINI_OBJECT(view),
      [](gpointer held, GstMiniObject*) { gst_buffer_unref(GST_BUFFER(held)); },
      gst_buffer_ref(original));
  return view;
}

GstMemory* around_mapping(GstBuffer* original, GstMemory* memory) {
  struct Loan {
    Owned<GstBuffer> original;
    GstMapInfo mapping;
  };
  auto loan = std::make_unique<Loan>(Loan{Owned<GstBuffer>(gst_buffer_ref(original))});
  if (!gst_memory_map(memory, &loan->mapping, GST_MAP_READ)) return gst_memory_ref(memory);
  const GstMapInfo mapping = loan->mapping;
  return gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, mapping.data, mapping.size, 0,
                                mapping.size, loan.release(), [](gpointer data) {
                                  const std::unique_ptr<Loan> ended(static_cast<Loan*>(data));
                                  gst_memory_unmap(ended->mapping.memory, &ended->mapping);
                                });
}

GstMemory* memory_around(GstBuffer* original, GstMemory* memory) {
  if (gst_is_dmabuf_memory(memory)) return around_dmabuf(original, memory);
  // Any other kind may mean more than its bytes, as a texture does, unless sharing would copy it.
  const bool is_plain =
      gst_memory_is_type(memory, GST_ALLOCATOR_SYSMEM) || gst_is_fd_memory(memory);
  return is_plain || GST_MEMORY_IS_NO_SHARE(memory) ? around_mapping(original, memory)
                                                    : gst_memory_ref(memory);
}

}  // namespace

Owned<GstBuffer> buffer_around(GstBuffer* original) {
  Owned<GstBuffer> buffer(gst_buffer_new());
  for (guint index = 0; index < gst_buffer_n_memory(original); ++index) {
    gst_buffer_append_memory(buffer.get(),
                             memory_around(original, gst_buffer_peek_memory(original, index)));
  }
  gst_buffer_copy_into(buffer.get(), original, GST_BUFFER_COPY_METADATA, 0, -1);
  // Newer versions leave the video meta behind unless they copy the memories themselves.
  const GstVideoMeta* layout = gst_buffer_get_video_meta(original);
  if (layout != nullptr && gst_buffer_get_video_meta(buffer.get()) == nullptr) {
    GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
    layout->meta.info->transform_func(buffer.get(), const_cast<GstMeta*>(&layout->meta), original,
                                      _gst_meta_transform_copy, &whole);
  }
  return buffer;
}

GstFlowReturn prepare_for_metadata(GstBaseTransform* element, GstBuffer* input,
                                   GstBuffer** output) {
  return guarded(element, GST_FLOW_ERROR, [&] {
    *output = gst_buffer_is_writable(input) ? input : buffer_around(input).release();
    return GST_FLOW_OK;
  });
}

}  // namespace qtiqnn
