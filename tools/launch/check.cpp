#include "tools/launch/check.h"

#include <gst/gst.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "gst/owners.h"
#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"
#include "tools/launch/property_check.h"
#include "tools/launch/wiring.h"

namespace qtiqnn {
namespace {

std::string nearest_element(const std::string& name) {
  // The board's elements are no slips for ours.
  if (name.starts_with("qti") && !name.starts_with("qtiqn")) return {};
  GList* factories = gst_registry_get_feature_list(gst_registry_get(), GST_TYPE_ELEMENT_FACTORY);
  std::vector<std::string_view> names;
  for (const GList* item = factories; item != nullptr; item = item->next)
    names.emplace_back(GST_OBJECT_NAME(item->data));
  std::ranges::sort(names);
  std::string nearest(nearest_name(name, names).value_or(""));
  gst_plugin_feature_list_free(factories);
  return nearest;
}

/// All that the element's pads of one direction could ever carry.
Owned<GstCaps> possible_caps(GstElement* element, GstPadDirection direction) {
  if (element == nullptr) return Owned<GstCaps>(gst_caps_new_any());
  const GList* templates = gst_element_get_pad_template_list(element);
  if (templates == nullptr) return Owned<GstCaps>(gst_caps_new_any());
  GstCaps* caps = gst_caps_new_empty();
  for (const GList* item = templates; item != nullptr; item = item->next) {
    auto* pads = GST_PAD_TEMPLATE(item->data);
    if (pads->direction == direction) caps = gst_caps_merge(caps, gst_pad_template_get_caps(pads));
  }
  return Owned<GstCaps>(caps);
}

bool always_has_pad(GstElement* element, GstPadDirection direction) {
  for (const GList* item = gst_element_get_pad_template_list(element); item; item = item->next) {
    const auto* pads = GST_PAD_TEMPLATE(item->data);
    if (pads->direction == direction && pads->presence == GST_PAD_ALWAYS) return true;
  }
  return false;
}

/// Any number of elements may read one file, or write lines of JSON to it.
enum class FileUse { read, lines, written };

/// In one form for each file, whether or not it exists yet. A device or a FIFO is none.
std::optional<std::filesystem::path> file_named_by(const Word& property) {
  if (property.text != "location" && property.text != "uri" && property.text != "model")
    return std::nullopt;
  const std::string path =
      property.value.find("://") == std::string::npos
          ? property.value
          : take_string(g_filename_from_uri(property.value.c_str(), nullptr, nullptr));
  std::error_code failed;
  if (path.empty() || path == "-" || std::filesystem::is_other(path, failed)) return std::nullopt;
  std::filesystem::path whole =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failed), failed);
  return failed ? std::nullopt : std::optional(std::move(whole));
}

class Checker {
 public:
  explicit Checker(const Script& script) : wiring_(wiring_of(script.words, report_.mistakes)) {
    if (wiring_.elements.empty()) report_.mistakes.push_back({{script.file}, "it has no elements"});
  }

  CheckReport report() && {
    const bool is_grammatical = report_.mistakes.empty();
    for (const Wiring::Element& element : wiring_.elements) add_element(element);
    for (const Wiring::Link& link : wiring_.links) note(*link.word, check_link(link));
    if (is_grammatical) check_loose_ends();
    check_overwriting();
    return std::move(report_);
  }

 private:
  void note(const Word& word, const Status& status) {
    if (!status) report_.mistakes.push_back({word.line, status.error().message});
  }

  void add_element(const Wiring::Element& element) {
    const Word& word = *element.word;
    Owned<GstElement>& made = made_.emplace_back();
    if (word.kind != WordKind::element || word.is_incomplete) return;
    // Named, so that it uses up none of the numbers of the pipeline's own elements.
    if (GstElement* floating = gst_element_factory_make(word.text.c_str(), "checked")) {
      made.reset(GST_ELEMENT(gst_object_ref_sink(floating)));
      for (const Word* property : element.properties)
        note(*property, check_property(made.get(), *property));
    } else if (std::ranges::count(report_.missing, word.text, &MissingElement::name) == 0) {
      std::string nearest = nearest_element(word.text);
      // Our own elements come together, on any machine.
      if (nearest.starts_with("qtiqnn"))
        return note(word, fail(ErrorCode::not_found, "there is no element {}; did you mean \"{}\"?",
                               word.text, nearest));
      report_.missing.push_back({word.text, word.line, std::move(nearest)});
    }
  }

  Status check_link(const Wiring::Link& link) const {
    const std::string& from = wiring_.elements[link.from].word->text;
    const std::string& to = wiring_.elements[link.to].word->text;
    const Owned<GstCaps> given = possible_caps(made_[link.from].get(), GST_PAD_SRC);
    const Owned<GstCaps> taken = possible_caps(made_[link.to].get(), GST_PAD_SINK);
    constexpr ErrorCode wrong = ErrorCode::invalid_argument;
    if (gst_caps_is_empty(given.get())) return fail(wrong, "{} has no output to link", from);
    if (gst_caps_is_empty(taken.get())) return fail(wrong, "{} has no input to link", to);
    if (!gst_caps_can_intersect(given.get(), taken.get()))
      return fail(wrong, "{} gives nothing that {} takes", from, to);

    if (link.caps == nullptr || link.caps->is_incomplete) return {};
    const Owned<GstCaps> filter(gst_caps_from_string(link.caps->text.c_str()));
    if (!filter) return fail(wrong, "{} are not valid caps", link.caps->text);
    if (!gst_caps_can_intersect(given.get(), filter.get()))
      return fail(wrong, "{} cannot give {}", from, link.caps->text);
    if (!gst_caps_can_intersect(filter.get(), taken.get()))
      return fail(wrong, "{} does not take {}", to, link.caps->text);
    return {};
  }

  void check_loose_ends() {
    std::vector<bool> has_input(made_.size());
    std::vector<bool> has_output(made_.size());
    for (const Wiring::Link& link : wiring_.links)
      has_output[link.from] = has_input[link.to] = true;
    for (std::size_t index = 0; index < made_.size(); ++index) {
      const Word& word = *wiring_.elements[index].word;
      // A link to a named bin is not known to be one with an element inside it.
      if (word.kind == WordKind::open && !wiring_.elements[index].properties.empty()) return;
      GstElement* element = made_[index].get();
      if (element == nullptr) continue;
      if (!has_input[index] && always_has_pad(element, GST_PAD_SINK))
        report_.mistakes.push_back(
            {word.line, fmt::format("nothing feeds {}. Is a ! missing?", word.text)});
      if (!has_output[index] && always_has_pad(element, GST_PAD_SRC))
        report_.mistakes.push_back(
            {word.line,
             fmt::format("nothing takes the output of {}. Is a ! or a sink missing?", word.text)});
    }
  }

  // A sink empties its file as it starts.
  void check_overwriting() {
    std::map<std::filesystem::path, FileUse> uses;
    for (const Wiring::Element& element : wiring_.elements) {
      const std::string& type = element.word->text;
      const FileUse use = type == "qtiqnnjson"     ? FileUse::lines
                          : type.ends_with("sink") ? FileUse::written
                                                   : FileUse::read;
      for (const Word* property : element.properties) {
        const std::optional<std::filesystem::path> file = file_named_by(*property);
        if (!file) continue;
        const auto [first, is_new] = uses.emplace(*file, use);
        if (is_new || (first->second == use && use != FileUse::written)) continue;
        note(*property,
             fail(ErrorCode::invalid_argument,
                  "{} would be overwritten, as the pipeline has two uses for it", property->value));
      }
    }
  }

  CheckReport report_;
  const Wiring wiring_;
  /// For each of the wiring's elements. Null where this machine cannot make it.
  std::vector<Owned<GstElement>> made_;
};

}  // namespace

CheckReport check_script(const Script& script) {
  return Checker(script).report();
}

}  // namespace qtiqnn
