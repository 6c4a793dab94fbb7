#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <string>

#include "postprocess/results.h"
#include "tests/support/temporary_folder.h"

namespace qtiqnn::test {

/// Frames whose colour tells their number, and tiny models that read it back. One object is always
/// there, and its score follows the red. Another comes and goes with the green, for long enough to
/// get a new track each time. A classifier tells from the blue whether the number is odd.
class Scene {
 public:
  /// Streams take them in turn, so that each is loaded and freed again and again.
  static constexpr int detector_count = 3;
  static constexpr const char* caps = "video/x-raw,format=RGB,width=32,height=24,framerate=30/1";

  Scene();

  /// The path of a model, whose objects have its number as their label.
  std::string detector(int number) const;
  std::string classifier() const;

  static void paint(GstBuffer* frame, std::uint64_t number);

  /// Whether these are what that detector must find on that frame.
  static bool has_objects(const FrameResults& results, std::uint64_t number, int detector);
  static bool has_classes(const FrameResults& results, std::uint64_t number);

 private:
  TemporaryFolder folder_;
};

}  // namespace qtiqnn::test
