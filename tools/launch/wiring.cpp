#include "tools/launch/wiring.h"

#include <map>
#include <set>
#include <utility>

#include "runtime/base/nearest_name.h"

namespace qtiqnn {
namespace {

class Wirer {
 public:
  explicit Wirer(std::vector<Mistake>& mistakes) : mistakes_(mistakes) {}

  void add(const Word& word) {
    const bool lacks_its_link = after_caps_ && word.kind != WordKind::link;
    if (lacks_its_link) complain(word, "a ! must follow the caps before this");
    switch (word.kind) {
      case WordKind::element:
      case WordKind::uri:
        wiring_.elements.push_back({&word});
        arrive({&word, wiring_.elements.size() - 1});
        break;
      case WordKind::reference:
        // `.pad` belongs to the element beside it.
        if (word.text.starts_with('.')) break;
        if (link_ == nullptr) unlinked_.insert(&word);
        arrive({&word, std::nullopt});
        break;
      case WordKind::property:
        add_property(word);
        break;
      case WordKind::caps:
        if (link_ == nullptr || caps_ != nullptr)
          complain(word, "caps must stand between two links");
        caps_ = &word;
        break;
      case WordKind::link:
        if (!last_) complain(word, "this link has no element before it");
        if (link_ != nullptr && !after_caps_)
          complain(word, "two links have no element between them");
        if (link_ == nullptr) link_ = &word;
        if (last_) unlinked_.erase(last_->word);
        break;
      case WordKind::open:
        // A link to or from a bin is one with its first or last element.
        wiring_.elements.push_back({&word});
        open_bins_.push_back(&word);
        break;
      case WordKind::close:
        if (open_bins_.empty()) {
          complain(word, "this ) closes no (");
        } else {
          open_bins_.pop_back();
        }
        break;
    }
    after_caps_ = word.kind == WordKind::caps;
    takes_properties_ = word.kind == WordKind::element || word.kind == WordKind::uri ||
                        word.kind == WordKind::open || word.kind == WordKind::property;
  }

  Wiring finish() && {
    if (link_ != nullptr) complain(*link_, "this link has no element after it");
    for (const Word* bin : open_bins_) complain(*bin, "this ( is not closed");
    for (const Word* word : unlinked_) {
      complain(*word, word->text.starts_with("gst-launch")
                          ? "leave out the command and its options"
                          : "a word with a dot refers to an element, and needs a link. Quote a "
                            "value that has spaces.");
    }
    for (const auto& [word, from, to, caps] : links_) {
      const std::optional<std::size_t> source = resolve(from);
      const std::optional<std::size_t> target = resolve(to);
      if (source && target) wiring_.links.push_back({word, *source, *target, caps});
    }
    return std::move(wiring_);
  }

 private:
  /// A reference has no element until all names are known.
  struct End {
    const Word* word;
    std::optional<std::size_t> element;
  };
  struct LooseLink {
    const Word* word;
    End from;
    End to;
    const Word* caps;
  };

  void complain(const Word& word, std::string message) {
    mistakes_.push_back({word.line, std::move(message)});
  }

  void arrive(const End& end) {
    if (link_ != nullptr && last_) links_.push_back({link_, *last_, end, caps_});
    link_ = caps_ = nullptr;
    last_ = end;
  }

  void add_property(const Word& word) {
    if (!takes_properties_ || wiring_.elements.empty()) {
      if (!takes_properties_) complain(word, fmt::format("{}= must follow an element", word.text));
      return;
    }
    wiring_.elements.back().properties.push_back(&word);
    if (word.text != "name") return;
    has_unknown_names_ |= word.is_incomplete;
    if (!word.is_incomplete && !names_.emplace(word.value, wiring_.elements.size() - 1).second)
      complain(word, fmt::format("another element is named {} already", word.value));
  }

  std::optional<std::size_t> resolve(const End& end) {
    if (end.element) return end.element;
    const std::string name = end.word->text.substr(0, end.word->text.find('.'));
    if (const auto found = names_.find(name); found != names_.end()) return found->second;
    if (end.word->is_incomplete || has_unknown_names_) return std::nullopt;
    std::vector<std::string_view> names;
    names.reserve(names_.size());
    for (const auto& [each, index] : names_) names.emplace_back(each);
    complain(*end.word, fmt::format("no element has name={}{}", name,
                                    names.empty() ? "" : "; " + suggestion_for(name, names)));
    return std::nullopt;
  }

  std::vector<Mistake>& mistakes_;
  Wiring wiring_;
  std::vector<LooseLink> links_;
  std::map<std::string, std::size_t> names_;
  std::vector<const Word*> open_bins_;
  /// References with no link on either side.
  std::set<const Word*> unlinked_;
  std::optional<End> last_;
  /// A link that waits for its second element, and its caps.
  const Word* link_ = nullptr;
  const Word* caps_ = nullptr;
  bool after_caps_ = false;
  bool takes_properties_ = false;
  bool has_unknown_names_ = false;
};

}  // namespace

Wiring wiring_of(const std::vector<Word>& words, std::vector<Mistake>& mistakes) {
  Wirer wirer(mistakes);
  for (const Word& word : words) wirer.add(word);
  return std::move(wirer).finish();
}

}  // namespace qtiqnn
