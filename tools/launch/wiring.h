#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/launch/script.h"

namespace qtiqnn {

/// The elements and links that a script's words describe. It points into those words.
struct Wiring {
  struct Element {
    /// An element, a URI, or the opening of a bin.
    const Word* word;
    std::vector<const Word*> properties;
  };
  struct Link {
    const Word* word;
    /// Indices of elements.
    std::size_t from;
    std::size_t to;
    /// May be null.
    const Word* caps;
  };

  std::vector<Element> elements;
  std::vector<Link> links;
};

/// Adds to `mistakes` where the words break gst-launch's grammar, or name no element.
Wiring wiring_of(const std::vector<Word>& words, std::vector<Mistake>& mistakes);

}  // namespace qtiqnn
