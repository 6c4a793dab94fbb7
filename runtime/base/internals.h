#pragma once

#include <memory>
#include <utility>

namespace qtiqnn {

/// The runtime's own way behind the public handles.
struct Internals {
  template <typename Handle>
  static auto& state(Handle& handle) {
    return handle.state_;
  }

  template <typename Handle, typename State>
  static Handle make(std::shared_ptr<State> state) {
    Handle handle;
    handle.state_ = std::move(state);
    return handle;
  }
};

}  // namespace qtiqnn
