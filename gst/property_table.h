#pragma once

// An element's properties as a table, with a row for each member of a plain structure. The
// member's type and first value are the property's type and default, and a row's id is its index
// plus 1.

#include <gst/gst.h>

#include <chrono>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "gst/owners.h"

namespace qtiqnn {

/// The longest time that a property takes.
inline constexpr int an_hour_in_ms = 3'600'000;

template <typename Settings>
struct Property {
  /// Made by `to`.
  struct Access {
    GType type;
    void (*store)(Settings& settings, const GValue* value);
    void (*load)(const Settings& settings, GValue* value);
  };

  const char* name;
  Access access;
  const char* nick;
  const char* blurb;
  /// An enumeration needs the first, and a number the second.
  GType (*enumeration)() = nullptr;
  std::optional<std::pair<double, double>> range;
  bool changes_while_playing = false;
};

namespace property_detail {

template <typename T>
T plain(const T& value) {
  return value;
}

/// It reads as its type's zero until it is set.
template <typename T>
T plain(const std::optional<T>& value) {
  return value.value_or(T());
}

template <typename T>
concept Duration = requires { typename T::period; };

/// A duration is a number of milliseconds.
template <typename T>
constexpr GType fundamental_type() {
  if constexpr (std::is_enum_v<T>) return G_TYPE_ENUM;
  if constexpr (std::is_same_v<T, bool>) return G_TYPE_BOOLEAN;
  if constexpr (std::is_same_v<T, int> || Duration<T>) return G_TYPE_INT;
  if constexpr (std::is_same_v<T, float>) return G_TYPE_FLOAT;
  return G_TYPE_STRING;
}

template <typename T>
T taken_from(const GValue* value) {
  if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(g_value_get_enum(value));
  } else if constexpr (std::is_same_v<T, bool>) {
    return g_value_get_boolean(value);
  } else if constexpr (std::is_same_v<T, int>) {
    return g_value_get_int(value);
  } else if constexpr (Duration<T>) {
    return std::chrono::milliseconds(g_value_get_int(value));
  } else if constexpr (std::is_same_v<T, float>) {
    return g_value_get_float(value);
  } else {
    return take_string(g_value_dup_string(value));
  }
}

template <typename T>
void put_into(GValue* value, const T& given) {
  if constexpr (std::is_enum_v<T>) {
    g_value_set_enum(value, static_cast<int>(given));
  } else if constexpr (std::is_same_v<T, bool>) {
    g_value_set_boolean(value, given);
  } else if constexpr (std::is_same_v<T, int>) {
    g_value_set_int(value, given);
  } else if constexpr (Duration<T>) {
    g_value_set_int(value,
                    static_cast<int>(std::chrono::round<std::chrono::milliseconds>(given).count()));
  } else if constexpr (std::is_same_v<T, float>) {
    g_value_set_float(value, given);
  } else {
    g_value_set_string(value, null_if_empty(given));
  }
}

template <auto member>
struct MemberAccess {
  /// A member of a base class serves any structure that derives from it.
  template <typename Access>
  constexpr operator Access() const {
    const auto store = [](auto& settings, const GValue* value) {
      settings.*member = taken_from<decltype(plain(settings.*member))>(value);
    };
    const auto load = [](const auto& settings, GValue* value) {
      put_into(value, plain(settings.*member));
    };
    return {type_of(member), store, load};
  }

  template <typename T, typename Settings>
  static constexpr GType type_of(T Settings::* /*member*/) {
    return fundamental_type<decltype(plain(std::declval<T>()))>();
  }
};

template <typename Settings>
GParamSpec* spec_of(const Property<Settings>& property, GParamFlags flags) {
  const auto& [name, access, nick, blurb, enumeration, range, changes_while_playing] = property;
  g_auto(GValue) usual = G_VALUE_INIT;
  access.load(Settings(),
              g_value_init(&usual, enumeration != nullptr ? enumeration() : access.type));
  const auto [least, most] = range.value_or(std::pair(0.0, 0.0));
  switch (access.type) {
    case G_TYPE_ENUM:
      return g_param_spec_enum(name, nick, blurb, G_VALUE_TYPE(&usual), g_value_get_enum(&usual),
                               flags);
    case G_TYPE_BOOLEAN:
      return g_param_spec_boolean(name, nick, blurb, g_value_get_boolean(&usual), flags);
    case G_TYPE_INT:
      return g_param_spec_int(name, nick, blurb, static_cast<int>(least), static_cast<int>(most),
                              g_value_get_int(&usual), flags);
    case G_TYPE_FLOAT:
      return g_param_spec_float(name, nick, blurb, static_cast<float>(least),
                                static_cast<float>(most), g_value_get_float(&usual), flags);
    default:
      return g_param_spec_string(name, nick, blurb, g_value_get_string(&usual), flags);
  }
}

}  // namespace property_detail

/// A row's `access`, as in `to<&OverlaySettings::boxes>`.
template <auto member>
inline constexpr property_detail::MemberAccess<member> to{};

enum class Changes { as_each_row_says, while_playing };

template <typename Table>
void install_properties(GObjectClass* type, const Table& table, Changes changes) {
  for (guint id = 0; const auto& property : table) {
    const bool is_mutable = property.changes_while_playing || changes == Changes::while_playing;
    const auto flags = static_cast<GParamFlags>(
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
        (is_mutable ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY));
    g_object_class_install_property(type, ++id, property_detail::spec_of(property, flags));
  }
}

/// These say whether `id` is one of the table's.
template <typename Table, typename Settings>
bool store_property(const Table& table, Settings& settings, guint id, const GValue* value) {
  if (id == 0 || id > std::size(table)) return false;
  table[id - 1].access.store(settings, value);
  return true;
}

template <typename Table, typename Settings>
bool load_property(const Table& table, const Settings& settings, guint id, GValue* value) {
  if (id == 0 || id > std::size(table)) return false;
  table[id - 1].access.load(settings, value);
  return true;
}

}  // namespace qtiqnn
