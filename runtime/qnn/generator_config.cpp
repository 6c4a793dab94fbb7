#include "runtime/qnn/generator_config.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <utility>

#include "runtime/base/json_text.h"
#include "runtime/base/limits.h"
#include "runtime/base/nearest_name.h"
#include "runtime/base/paths.h"
#include "runtime/base/read_file.h"
#include "runtime/base/saved_text.h"

namespace qtiqnn::qnn {
namespace {

using Json = nlohmann::json;
using KeyReader = std::function<Status(const Json& value)>;

Error not_a(std::string_view kind, const Json& value) {
  return fail(ErrorCode::invalid_config, "it must be {}, not {}", kind,
              value.is_structured() ? value.type_name() : value.dump());
}

Result<std::uint32_t> number_in(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? 1U : 0U;
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number >= 0 && number < 1e9 && number == static_cast<std::uint32_t>(number))
    return static_cast<std::uint32_t>(number);
  return not_a("a whole number", value);
}

template <typename Target>
KeyReader number_to(Target& target) {
  return [&target](const Json& value) -> Status {
    target = QTIQNN_TRY(number_in(value));
    return {};
  };
}

template <typename Target, typename Value>
KeyReader word_to(Target& target, std::vector<std::pair<std::string, Value>> words) {
  return [&target, words = std::move(words)](const Json& value) -> Status {
    std::string names;
    for (const auto& [word, meaning] : words) {
      names += (names.empty() ? "one of " : ", ") + word;
      if (!value.is_string() || !is_same_word(value.get_ref<const std::string&>(), word)) continue;
      target = meaning;
      return {};
    }
    return not_a(names, value);
  };
}

Status ignore(const Json& /*value*/) {
  return {};
}

/// Reads one file, or one text that stands for a file.
class ConfigReader {
 public:
  static Status read(const std::string& config, bool is_main, const Log& log, Settings& settings) {
    const std::size_t first = config.find_first_not_of(" \t\r\n");
    const bool is_inline = first != std::string::npos && config[first] == '{';
    const std::string subject = is_inline ? "the backend's config" : config;
    const std::string bytes =
        is_inline ? config : QTIQNN_TRY(read_text_file(config, limits::largest_text));
    const std::string text = QTIQNN_TRY(about(subject, as_plain_text(bytes)));
    const JsonText file =
        QTIQNN_TRY(about(subject, JsonText::parse(text, ErrorCode::invalid_config)));
    return about(subject, ConfigReader(file, subject, log, settings)
                              .read_root(is_inline ? "." : folder_of(config), is_main));
  }

 private:
  ConfigReader(const JsonText& file, const std::string& subject, const Log& log, Settings& settings)
      : file_(file), subject_(subject), log_(log), settings_(settings) {}

  /// An object, or each of a list of them.
  Status each_key(const Json& json, const std::map<std::string, KeyReader>& readers) {
    for (const Json& object : json.is_array() ? json : Json::array({json})) {
      if (!object.is_object()) return not_a("an object", object);
      for (const auto& [key, value] : object.get_ref<const Json::object_t&>())
        QTIQNN_TRY(read_key(key, value, readers));
    }
    return {};
  }

  /// The generator has many more keys, so one that is unknown here draws only a warning.
  Status read_key(const std::string& key, const Json& value,
                  const std::map<std::string, KeyReader>& readers) {
    std::vector<std::string_view> keys;
    keys.reserve(readers.size());
    for (const auto& reader : readers) keys.emplace_back(reader.first);
    const std::optional<std::string_view> meant = nearest_name(key, keys);
    const int line = file_.line_of(section_, key);
    if (!meant || !is_same_word(key, *meant)) {
      log_(LogLevel::warning, "{}: line {}: the key \"{}\" is not used{}", subject_, line, key,
           meant ? "; " + suggestion_for(key, keys) : "");
      return {};
    }
    const std::string outer = std::exchange(section_, key);
    const Status status = readers.at(std::string(*meant))(value);
    section_ = outer;
    return about(value.is_structured() ? key : fmt::format("{}, on line {}", key, line), status);
  }

  KeyReader section(std::map<std::string, KeyReader> readers) {
    return [this, readers = std::move(readers)](const Json& value) {
      return each_key(value, readers);
    };
  }

  Status read_root(const std::string& folder, bool is_main) {
    const KeyReader backend_file = [&](const Json& value) -> Status {
      if (!value.is_string() || !is_main) return not_a("a path, in the main config only", value);
      // The generator looks from where it is run, but a config should also work from elsewhere.
      const std::string beside = path_in(folder, value);
      return read(path_exists(beside) ? beside : value.get<std::string>(), false, log_, settings_);
    };
    const KeyReader priority = word_to<decltype(settings_.priority), Priority>(
        settings_.priority, {{"low", Priority::low},
                             {"normal", Priority::normal},
                             {"normal_high", Priority::normal_high},
                             {"high", Priority::high}});
    return each_key(
        file_.root(),
        {{"backend_extensions",
          section({{"shared_library_path", ignore}, {"config_file_path", backend_file}})},
         {"context_configs", section({{"context_priority", priority}})},
         {"context",
          section({{"weight_sharing_enabled", number_to(settings_.share_weights)},
                   {"max_spill_fill_buffer_for_group", number_to(settings_.spill_fill_bytes)}})},
         {"async", number_to(settings_.native_async)},
         {"register_memory", number_to(settings_.registers_memory)},
         {"watchdog_seconds", number_to(settings_.watchdog_seconds)},
         {"vtcm_retention_type", number_to(settings_.vtcm_retention_type)},
         {"graphs", [this](const Json& value) { return read_graphs(value); }},
         {"devices", devices()}});
  }

  Status read_graphs(const Json& json) {
    for (const Json& entry : json.is_array() ? json : Json::array({json})) {
      GraphSettings graph;
      std::vector<std::string> names;
      const KeyReader read_names = [&](const Json& value) -> Status {
        if (!value.is_array() || !std::ranges::all_of(value, &Json::is_string))
          return not_a("a list of names", value);
        names = value.get<std::vector<std::string>>();
        return {};
      };
      QTIQNN_TRY(each_key(entry, {{"graph_names", read_names},
                                  {"vtcm_mb", number_to(graph.vtcm_mb)},
                                  {"O", number_to(graph.optimization_level)},
                                  {"hvx_threads", number_to(graph.hvx_threads)},
                                  {"dlbc", number_to(graph.compression)},
                                  {"fp16_relaxed_precision", number_to(graph.float16)},
                                  {"finalize_config", finalize_to(graph)}}));
      if (names.empty()) settings_.all_graphs = graph;
      for (const std::string& name : names) settings_.named_graphs[name] = graph;
    }
    return {};
  }

  static KeyReader finalize_to(GraphSettings& graph) {
    return [&graph](const Json& json) -> Status {
      if (!json.is_object()) return not_a("an object", json);
      for (const auto& [key, value] : json.get_ref<const Json::object_t&>())
        graph.finalize[key] = QTIQNN_TRY(about(key, number_in(value)));
      return {};
    };
  }

  KeyReader devices() {
    const KeyReader architecture = [this](const Json& value) -> Status {
      const std::string text = value.is_string() ? value.get<std::string>() : "";
      const char* end = text.data() + text.size();
      if (text.size() > 1 && is_same_word(text.substr(0, 1), "v") &&
          std::from_chars(text.data() + 1, end, settings_.architecture).ptr == end) {
        return {};
      }
      return not_a("an architecture such as \"v68\"", value);
    };
    std::vector<std::pair<std::string, PerformanceProfile>> profiles;
    for (int value = 0; value <= static_cast<int>(PerformanceProfile::extreme_power_saver);
         ++value) {
      std::string name(to_string(PerformanceProfile{value}));
      std::ranges::replace(name, '-', '_');
      profiles.emplace_back(name, PerformanceProfile{value});
    }
    return section(
        {{"soc_id", number_to(settings_.soc_model)},
         {"soc_model", number_to(settings_.soc_model)},
         {"dsp_arch", architecture},
         {"pd_session",
          word_to<bool, bool>(settings_.signed_domain, {{"unsigned", false}, {"signed", true}})},
         {"cores", section({{"core_id", ignore},
                            {"perf_profile", word_to(settings_.performance_profile, profiles)},
                            {"rpc_control_latency", number_to(settings_.rpc_latency_us)},
                            {"rpc_polling_time", number_to(settings_.rpc_polling_us)}})}});
  }

  const JsonText& file_;
  const std::string& subject_;
  const Log& log_;
  Settings& settings_;
  /// The key whose value is being read.
  std::string section_;
};

}  // namespace

Status read_generator_config(const std::string& config, const Log& log, Settings& settings) {
  return ConfigReader::read(config, true, log, settings);
}

}  // namespace qtiqnn::qnn
