#include "runtime/qnn/memory_handles.h"

#include <utility>

namespace qtiqnn::qnn {

using MemoryForm = abi::MemoryDescriptor::Kind;
using MemoryRole = abi::htp::Memory::Kind;

std::vector<MemoryForm> MemoryHandles::forms_for(const Registration& memory,
                                                 MemoryRole kind) const {
  const BackendLibrary& library = session_.library();
  std::vector<MemoryForm> forms;
  if (library.is_htp() || library.is_ours()) forms.push_back(MemoryForm::custom);
  // Only the HTP's own form has an offset, or takes anything but a tensor.
  if (memory.offset() != 0 || kind != MemoryRole::tensor) return forms;
  if (!library.is_htp()) forms.push_back(MemoryForm::dmabuf);
  forms.push_back(MemoryForm::ion);
  return forms;
}

Result<std::shared_ptr<SharedBuffer>> MemoryHandles::buffer_of(const Registration& memory) {
  const auto& [device, inode, offset] = memory.key();
  const std::size_t size = offset + memory.room();
  std::weak_ptr<SharedBuffer>& known = buffers_[{device, inode}];
  if (auto buffer = known.lock(); buffer && buffer->bytes().size() >= size) return buffer;
  const BackendLibrary& library = session_.library();
  auto buffer = QTIQNN_TRY(SharedBuffer::share(memory.descriptor(), size, memory.is_writable(),
                                               library.is_htp() ? library.path : ""));
  known = buffer;
  return buffer;
}

Result<MemoryHandles::Entry> MemoryHandles::add(const Registration& memory,
                                                const abi::Tensor& tensor, MemoryRole kind) {
  const abi::Functions& functions = session_.functions();
  Entry entry{memory.weak_from_this(), QTIQNN_TRY(buffer_of(memory)),
              OwnedHandle([free = functions.memory_deregister](abi::Handle handle) {
                return call(free, &handle, 1);
              })};
  const SharedBuffer& buffer = *entry.buffer;
  const abi::htp::Memory custom{kind, buffer.bytes().size(), buffer.fd(), memory.offset()};
  Listener listener(&session_.log());
  Status outcome = fail(ErrorCode::unsupported_memory, "the backend takes only whole buffers");
  for (const MemoryForm form : forms_for(memory, kind)) {
    abi::MemoryDescriptor descriptor{
        .rank = tensor.rank, .dimensions = tensor.dimensions, .type = tensor.type, .kind = form};
    if (form == MemoryForm::custom) descriptor.custom = &custom;
    if (form == MemoryForm::dmabuf) descriptor.dmabuf = {buffer.fd(), buffer.bytes().data()};
    if (form == MemoryForm::ion) descriptor.ion_fd = buffer.fd();
    outcome = listener.check(
        call(functions.memory_register, context_, &descriptor, 1, entry.handle.out()),
        "the backend does not register the memory");
    if (outcome) return entry;
    *entry.handle.out() = nullptr;
    if (is_restart(outcome.error())) break;
  }
  return outcome.error();
}

Result<abi::Handle> MemoryHandles::handle_for(const Registration& memory,
                                              const abi::Tensor& tensor) {
  if (const auto known = entries_.find(&memory); known != entries_.end())
    return known->second.handle.get();
  Result<Entry> entry = add(memory, tensor, MemoryRole::tensor);
  if (!entry && is_restart(entry.error())) return entry.error();
  if (!entry) session_.tell_of_copies(entry.error());
  return entries_.emplace(&memory, entry ? *std::move(entry) : Entry{memory.weak_from_this()})
      .first->second.handle.get();
}

Status MemoryHandles::lend(const Registration& memory, MemoryRole kind) {
  auto size = static_cast<std::uint32_t>(memory.room());
  const abi::Tensor bytes{.type = abi::DataType::uint8, .rank = 1, .dimensions = &size};
  entries_.emplace(&memory, QTIQNN_TRY(add(memory, bytes, kind)));
  return {};
}

void MemoryHandles::prune() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.memory.expired(); });
  std::erase_if(buffers_, [](const auto& buffer) { return buffer.second.expired(); });
}

}  // namespace qtiqnn::qnn
