#include <pango/pangocairo.h>

#include <algorithm>

#include "gst/overlay/typesetter.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// In font sizes. Combining marks can be stacked without end.
constexpr int tallest_text = 2;

template <auto release>
struct ReleaseWith {
  void operator()(auto* object) const { release(object); }
};

template <typename T, auto release>
using OwnedWith = std::unique_ptr<T, ReleaseWith<release>>;

OwnedObject<PangoContext> new_context() {
  // Not the default font map, which belongs to a thread: the streaming thread may change.
  const OwnedObject<PangoFontMap> fonts(pango_cairo_font_map_new());
  OwnedObject<PangoContext> context(pango_font_map_create_context(fonts.get()));
  const OwnedWith<cairo_font_options_t, cairo_font_options_destroy> options(
      cairo_font_options_create());
  cairo_font_options_set_antialias(options.get(), CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options.get(), CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options(context.get(), options.get());
  return context;
}

OwnedObject<PangoLayout> lay_out(PangoContext* context, std::string_view text,
                                 const TextStyle& style) {
  const OwnedWith<PangoFontDescription, pango_font_description_free> font(
      pango_font_description_from_string("Sans Bold"));
  pango_font_description_set_absolute_size(font.get(), style.size * PANGO_SCALE);

  OwnedObject<PangoLayout> layout(pango_layout_new(context));
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_END);
  const double widest =
      std::min<double>(style.widest * style.pixel_aspect_ratio * PANGO_SCALE, G_MAXINT / 2);
  pango_layout_set_width(layout.get(), static_cast<int>(widest));
  const Owned<char> valid(
      g_utf8_make_valid(std::string(text).c_str(), static_cast<gssize>(text.size())));
  pango_layout_set_text(layout.get(), valid.get(), -1);
  return layout;
}

Mask rasterize(PangoLayoutLine* line, const PixelRectangle& bounds, double x_scale) {
  if (bounds.width <= 0 || bounds.height <= 0) return {};
  const OwnedWith<cairo_surface_t, cairo_surface_destroy> surface(
      cairo_image_surface_create(CAIRO_FORMAT_A8, bounds.width, bounds.height));
  const OwnedWith<cairo_t, cairo_destroy> cairo(cairo_create(surface.get()));
  cairo_translate(cairo.get(), -bounds.x, -bounds.y);
  cairo_scale(cairo.get(), x_scale, 1);
  pango_cairo_show_layout_line(cairo.get(), line);
  cairo_surface_flush(surface.get());

  const std::uint8_t* row = cairo_image_surface_get_data(surface.get());
  if (row == nullptr) return {};
  Mask mask{.bounds = bounds};
  mask.coverage.reserve(static_cast<std::size_t>(bounds.width) * bounds.height);
  for (int y = 0; y < bounds.height; ++y) {
    mask.coverage.insert(mask.coverage.end(), row, row + bounds.width);
    row += cairo_image_surface_get_stride(surface.get());
  }
  return mask;
}

}  // namespace

Text Typesetter::render(std::string_view text) {
  if (!context_) context_ = new_context();
  const OwnedObject<PangoLayout> layout = lay_out(context_.get(), text, style_);
  PangoLayoutLine* line = pango_layout_get_line_readonly(layout.get(), 0);
  PangoRectangle ink;
  PangoRectangle logical;
  pango_layout_line_get_pixel_extents(line, &ink, &logical);

  const double x_scale = 1 / style_.pixel_aspect_ratio;
  const auto in_pixels = [&](int x) {
    return static_cast<int>(std::clamp<double>(x * x_scale, -style_.size, style_.widest));
  };
  // A pixel to spare on each side, for what the scaling rounds off.
  const int left = in_pixels(ink.x) - 1;
  const int right = in_pixels(ink.x + ink.width) + 1;
  const int top = std::max(ink.y, -tallest_text * style_.size);
  const int bottom = std::min(ink.y + ink.height, tallest_text * style_.size);
  return {.mask = rasterize(line, {left, top, right - left, bottom - top}, x_scale),
          .advance = in_pixels(logical.width),
          .lacks_glyphs = pango_layout_get_unknown_glyphs_count(layout.get()) > 0};
}

Error why_illegible(std::string_view label) {
  return fail(ErrorCode::not_found,
              "no font has all the characters of the label \"{}\". Install one, such as Debian's "
              "fonts-noto-core or fonts-noto-cjk",
              label);
}

}  // namespace qtiqnn
