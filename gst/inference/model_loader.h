#pragma once

#include <gst/gst.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "gst/inference/network.h"

namespace qtiqnn {

/// Loads an element's next model on a thread of its own, and posts a warning if that fails, or in
/// safety mode an error. A newer wish takes the place of any older one.
///
/// Its lock is the innermost.
class ModelLoader {
 public:
  explicit ModelLoader(GstElement* element) : element_(element) {}
  ModelLoader(const ModelLoader&) = delete;
  ModelLoader& operator=(const ModelLoader&) = delete;
  ~ModelLoader() { close(); }

  // For the thread that changes the state.
  void open();
  /// Aborts a load, and waits for that.
  void close();

  // For any thread.
  /// Does nothing unless it is open.
  void request(const InferenceProperties& properties);
  std::optional<Network> take_loaded();

 private:
  void work();

  GstElement* const element_;

  std::mutex mutex_;
  std::condition_variable changed_;
  // The rest is guarded by mutex_.
  std::thread thread_;
  bool open_ = false;
  std::optional<InferenceProperties> wish_;
  /// Of the load that is under way.
  Signal signal_;
  std::optional<Network> loaded_;
};

}  // namespace qtiqnn
