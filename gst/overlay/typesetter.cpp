#include "gst/overlay/typesetter.h"

namespace qtiqnn {
namespace {

// More than a line has room for. It bounds the time that one label takes.
constexpr std::size_t longest_text = 1024;

}  // namespace

std::size_t Typesetter::Entry::bytes() const {
  return sizeof(Entry) + sizeof(Text) + key.size() + text->mask.coverage.size();
}

void Typesetter::use(const TextStyle& style) {
  if (style == style_) return;
  style_ = style;
  index_.clear();
  entries_.clear();
  used_ = 0;
}

std::shared_ptr<const Text> Typesetter::set(std::string_view text) {
  text = text.substr(0, longest_text);
  ++requests_;
  if (const auto known = index_.find(text); known != index_.end()) {
    entries_.splice(entries_.begin(), entries_, known->second);
    entries_.front().last_request = requests_;
    return entries_.front().text;
  }
  entries_.push_front({std::string(text), std::make_shared<Text>(render(text)), requests_});
  if (entries_.front().text->lacks_glyphs && !std::exchange(met_illegible_, true))
    illegible_ = text;
  index_.emplace(entries_.front().key, entries_.begin());
  used_ += entries_.front().bytes();
  while (entries_.size() > 1 &&
         (used_ > capacity_ || requests_ - entries_.back().last_request > longest_idle)) {
    used_ -= entries_.back().bytes();
    index_.erase(entries_.back().key);
    entries_.pop_back();
  }
  return entries_.front().text;
}

}  // namespace qtiqnn
