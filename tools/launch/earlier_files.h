#pragma once

#include <gst/gst.h>

#include <filesystem>
#include <vector>

namespace qtiqnn {

/// A filesink empties its file before the elements upstream have had their chance to fail. So each
/// such file waits beside its place, under another name, until the new one is known to be of use.
class EarlierFiles {
 public:
  /// Before the pipeline starts.
  explicit EarlierFiles(GstElement* pipeline);
  EarlierFiles(const EarlierFiles&) = delete;
  EarlierFiles& operator=(const EarlierFiles&) = delete;
  ~EarlierFiles() { discard(); }

  void discard();
  /// After the pipeline has stopped. Each comes back, unless its successor has more than a header.
  void restore();

 private:
  struct Moved {
    std::filesystem::path place;
    std::filesystem::path aside;
  };

  void set_aside(const char* location);

  std::vector<Moved> moved_;
};

}  // namespace qtiqnn
