#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "gst/overlay/mask.h"
#include "gst/owners.h"

using PangoContext = struct _PangoContext;

namespace qtiqnn {

struct TextStyle {
  /// The font's size, in the height of a pixel.
  int size = 0;
  /// Longer text ends in an ellipsis.
  int widest = 0;
  double pixel_aspect_ratio = 1;

  bool operator==(const TextStyle&) const = default;
};

/// One line, to be drawn at the left end of its baseline.
struct Text {
  Mask mask;
  /// How far to the right it reaches.
  int advance = 0;
  /// Whether no font has some of its characters, which then show as boxes.
  bool lacks_glyphs = false;
};

/// Sets text with Pango, and remembers the most recently used. One thread may use it at a time.
class Typesetter {
 public:
  static constexpr std::size_t default_capacity = std::size_t{8} << 20;
  /// Text that so many requests have passed over is forgotten, as the ids of past tracks should be.
  static constexpr std::uint64_t longest_idle = 4096;

  /// `capacity` is the bytes that remembered text may take.
  explicit Typesetter(std::size_t capacity = default_capacity) : capacity_(capacity) {}

  /// Forgets all text if the style is new.
  void use(const TextStyle& style);

  /// `text` is any bytes, and is never read as markup.
  std::shared_ptr<const Text> set(std::string_view text);

  /// The first text that lacked glyphs, once.
  std::optional<std::string> take_illegible() { return std::exchange(illegible_, {}); }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const Text> text;
    std::uint64_t last_request;

    std::size_t bytes() const;
  };

  Text render(std::string_view text);

  std::size_t capacity_;
  std::size_t used_ = 0;
  std::uint64_t requests_ = 0;
  TextStyle style_;
  bool met_illegible_ = false;
  std::optional<std::string> illegible_;
  OwnedObject<PangoContext> context_;  // made on first use: it loads the list of fonts
  std::list<Entry> entries_;           // the most recently used first
  std::map<std::string_view, std::list<Entry>::iterator> index_;
};

/// The warning for a label from `take_illegible`.
Error why_illegible(std::string_view label);

}  // namespace qtiqnn
