#include "tools/launch/imsdk_yaml.h"

#include <glib.h>
#include <yaml-cpp/yaml.h>

#include <array>
#include <set>

#include "models/plain_text.h"
#include "models/yaml_text.h"
#include "runtime/base/errors.h"
#include "tools/launch/characters.h"
#include "tools/launch/imsdk_filter.h"
#include "tools/launch/parameter_values.h"
#include "tools/launch/yaml_nodes.h"

namespace qtiqnn {
namespace {

bool is_launch_name(std::string_view name, std::string_view signs) {
  return span_of(name, "_") > 0 && has_only(name, signs);
}

class YamlReader {
 public:
  YamlReader(const std::string& file, const std::vector<GivenValue>& given)
      : script_{.file = file}, parameters_(given) {
    for (const GivenValue& each : given) given_names_.insert(lower_case(each.name));
  }

  Script read(const std::string& text) && {
    try {
      read_root(load_yaml(text));
    } catch (const YAML::Exception& exception) {
      note(exception);
    }
    std::move(parameters_).finish(script_);
    return std::move(script_);
  }

 private:
  void note(const YAML::Exception& exception) {
    script_.mistakes.push_back({{script_.file, exception.mark.line + 1}, exception.msg});
  }

  void add(WordKind kind, const YAML::Node& place, std::string text, std::string value = {}) {
    // Aliases can make a small file stand for a huge one.
    constexpr std::size_t most_bytes = 16 << 20;
    bytes_ += sizeof(Word) + script_.file.size() + text.size() + value.size();
    if (bytes_ > most_bytes)
      refuse_at(place,
                fmt::format("the pipeline grows beyond the limit of {} MiB", most_bytes >> 20));
    script_.words.push_back(
        {kind, std::move(text), std::move(value), {script_.file, place.Mark().line + 1}});
  }

  void read_root(const YAML::Node& root) {
    const YAML::Node pipeline = required_key(root, "pipeline");
    allow_only(pipeline, std::array<std::string_view, 3>{"elements", "links", "eos"});
    const YAML::Node elements = list_at(required_key(pipeline, "elements"), "elements");
    for (const YAML::Node& element : elements) read_element(element);

    // With no links, each element feeds the next.
    if (const YAML::Node links = pipeline["links"]; links && links.size() > 0) {
      for (const YAML::Node& chain : list_at(links, "links")) {
        if (list_at(chain, "a link").size() < 2) refuse_at(chain, "a link needs two names or more");
        read_chain({chain.begin(), chain.end()});
      }
    } else if (elements.size() > 1) {
      std::vector<YAML::Node> names;
      for (const YAML::Node& element : elements) names.push_back(element["name"]);
      read_chain(names);
    }
  }

  static std::string name_in(const YAML::Node& node, std::string_view signs = "-_") {
    std::string name = scalar_in(node);
    if (!is_launch_name(name, signs))
      refuse_at(node, "a name may have only letters, digits, - and _");
    return name;
  }

  void read_element(const YAML::Node& element) {
    const YAML::Node type = required_key(element, "type");
    const YAML::Node name = required_key(element, "name");
    const bool is_filter = scalar_in(type) == "filter";
    add(WordKind::element, type, is_filter ? "capsfilter" : name_in(type));
    add(WordKind::property, name, "name", name_in(name));
    if (is_filter) {
      add(WordKind::property, type, "caps", caps_of_imsdk_filter(element));
      if (element["image"]) still_filters_.insert(scalar_in(name));
      return;
    }
    for (const auto& entry : element) {
      const std::string key = name_in(entry.first, "-_:");
      if (key != "type" && key != "name")
        add(WordKind::property, entry.first, key, value_in(entry.second));
    }
  }

  void read_chain(const std::vector<YAML::Node>& names) {
    for (std::size_t index = 1; index < names.size(); ++index) {
      const YAML::Node& to = names[index];
      // The board's camera gives stills on pads of their own.
      const char* pad = still_filters_.contains(name_in(to)) ? ".image_%u" : ".";
      add(WordKind::reference, names[index - 1], name_in(names[index - 1]) + pad);
      add(WordKind::link, to, "!");
      add(WordKind::reference, to, name_in(to) + ".");
    }
  }

  /// A list becomes one of GStreamer's arrays.
  std::string value_in(const YAML::Node& node) {
    return node.IsSequence() ? array_text_of(node) : with_variables(scalar_in(node));
  }

  // A variable that has no value stays as it is written.
  std::string with_variables(std::string_view text) {
    std::string filled;
    while (!text.empty()) {
      const std::size_t start = text.starts_with("${")  ? 2
                                : text.starts_with('$') ? 1
                                                        : text.size();
      const std::size_t end = start + span_of(text.substr(start), "_");
      const std::string name(text.substr(start, end - start));
      const bool is_braced = text.starts_with("${");
      const bool is_variable = !name.empty() && (!is_braced || text.substr(end).starts_with('}'));
      const std::optional<std::string> value = is_variable ? variable(name) : std::nullopt;
      filled += value ? *value : text.substr(0, 1);
      text.remove_prefix(value ? end + (is_braced ? 1 : 0) : 1);
    }
    return filled;
  }

  std::optional<std::string> variable(const std::string& name) {
    const char* inherited = g_getenv(name.c_str());
    if (inherited == nullptr && !given_names_.contains(lower_case(name))) return std::nullopt;
    parameters_.declare(
        {.name = lower_case(name), .help = "$" + name, .values = {inherited ? inherited : ""}});
    return (*parameters_.find(lower_case(name)))->values[0];
  }

  Script script_;
  ParameterValues parameters_;
  std::set<std::string> given_names_;
  std::set<std::string> still_filters_;
  std::size_t bytes_ = 0;
};

}  // namespace

bool is_imsdk_yaml(std::string_view text, const std::string& file) {
  const std::string name = lower_case(file);
  if (name.ends_with(".yaml") || name.ends_with(".yml")) return true;
  for (const std::string_view line : split_at(text, '\n')) {
    const std::string_view content = trimmed(line.substr(0, line.find('#')));
    if (!content.empty() && content != "---") return content == "pipeline:";
  }
  return false;
}

Script read_imsdk_yaml(const std::string& text, const std::string& file,
                       const std::vector<GivenValue>& given) {
  return YamlReader(file, given).read(text);
}

}  // namespace qtiqnn
