#include "tools/launch/property_check.h"

#include <vector>

#include "gst/owners.h"
#include "runtime/base/errors.h"
#include "runtime/base/nearest_name.h"

namespace qtiqnn {
namespace {

Error unknown_property(GObjectClass* type, std::string_view owner, const std::string& name) {
  guint count = 0;
  g_autofree GParamSpec** specs = g_object_class_list_properties(type, &count);
  std::vector<std::string_view> names;
  for (const GParamSpec* spec : std::span(specs, count)) {
    if ((spec->flags & G_PARAM_WRITABLE) != 0) names.emplace_back(spec->name);
  }
  return fail(ErrorCode::not_found, "{} has no property {}; {}", owner, name,
              suggestion_for(name, names));
}

std::string what_it_takes(GParamSpec* spec, std::string_view typed) {
  if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass* type = G_PARAM_SPEC_ENUM(spec)->enum_class;
    std::vector<std::string_view> nicks;
    for (const GEnumValue& value : std::span(type->values, type->n_values))
      nicks.emplace_back(value.value_nick);
    return suggestion_for(typed, nicks);
  }
  const auto range = [](const char* kind, const auto* number) {
    return fmt::format("it takes {} from {} to {}", kind, number->minimum, number->maximum);
  };
  if (G_IS_PARAM_SPEC_INT(spec)) return range("a whole number", G_PARAM_SPEC_INT(spec));
  if (G_IS_PARAM_SPEC_UINT(spec)) return range("a whole number", G_PARAM_SPEC_UINT(spec));
  if (G_IS_PARAM_SPEC_INT64(spec)) return range("a whole number", G_PARAM_SPEC_INT64(spec));
  if (G_IS_PARAM_SPEC_UINT64(spec)) return range("a whole number", G_PARAM_SPEC_UINT64(spec));
  if (G_IS_PARAM_SPEC_FLOAT(spec)) return range("a number", G_PARAM_SPEC_FLOAT(spec));
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) return range("a number", G_PARAM_SPEC_DOUBLE(spec));
  if (G_IS_PARAM_SPEC_BOOLEAN(spec)) return "it takes true or false";
  if (G_IS_PARAM_SPEC_STRING(spec)) return "it takes text in UTF-8";
  return fmt::format("it takes a {}", g_type_name(spec->value_type));
}

bool takes_value(GParamSpec* spec, const std::string& text) {
  // An element is described in gst-launch's syntax again.
  if (g_type_is_a(spec->value_type, G_TYPE_OBJECT)) return true;
  if (G_IS_PARAM_SPEC_STRING(spec)) return g_utf8_validate(text.c_str(), -1, nullptr);
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_init(&value, spec->value_type);
  return gst_value_deserialize_with_pspec(&value, text.c_str(), spec) &&
         !g_param_value_validate(spec, &value);
}

Status check_on_class(GObjectClass* type, std::string_view owner, const std::string& name,
                      const Word& property) {
  GParamSpec* spec = g_object_class_find_property(type, name.c_str());
  if (spec == nullptr) return unknown_property(type, owner, name);
  if ((spec->flags & G_PARAM_WRITABLE) == 0)
    return fail(ErrorCode::invalid_argument, "{} of {} can only be read", name, owner);
  if (property.is_incomplete || takes_value(spec, property.value)) return {};
  return fail(ErrorCode::invalid_argument, "{} of {} cannot be \"{}\"; {}", name, owner,
              property.value, what_it_takes(spec, property.value));
}

/// The type of the element's pads of this name, or none where it is not known.
GType type_of_pad(GstElement* element, std::string_view pad) {
  for (const GList* item = gst_element_get_pad_template_list(element); item; item = item->next) {
    const std::string_view pattern = GST_PAD_TEMPLATE_NAME_TEMPLATE(item->data);
    if (pad.starts_with(pattern.substr(0, pattern.find('%'))))
      return GST_PAD_TEMPLATE_GTYPE(item->data);
  }
  return G_TYPE_NONE;
}

}  // namespace

Status check_property(GstElement* element, const Word& property) {
  if (property.text == "@preset" || property.text.empty()) return {};
  const std::string_view owner = GST_OBJECT_NAME(gst_element_get_factory(element));
  const std::size_t colons = property.text.rfind("::");
  if (colons == std::string::npos || !GST_IS_CHILD_PROXY(element))
    return check_on_class(G_OBJECT_GET_CLASS(element), owner, property.text, property);

  const std::string pad = property.text.substr(0, colons);
  const GType type = type_of_pad(element, pad);
  if (type == G_TYPE_NONE || GST_IS_BIN(element)) return {};
  const std::unique_ptr<void, decltype(&g_type_class_unref)> pad_class(g_type_class_ref(type),
                                                                       g_type_class_unref);
  return check_on_class(G_OBJECT_CLASS(pad_class.get()), fmt::format("{}'s {}", owner, pad),
                        property.text.substr(colons + 2), property);
}

}  // namespace qtiqnn
