pango_dep = dependency('pangocairo', version: '>= 1.44', include_type: 'system', required: get_option('pango'))
features += {'pango': pango_dep.found()}

# A library of its own, so that tests can reach the parts that a frame does not show.
overlay_lib = static_library(
  'qtiqnn-overlay',
  files('mask.cpp', 'palette.cpp', 'typesetter.cpp', pango_dep.found() ? 'text_with_pango.cpp' : 'text_without_pango.cpp'),
  dependencies: [gst_deps, preprocess_dep, pango_dep],
  gnu_symbol_visibility: 'inlineshidden',
)
overlay_dep = declare_dependency(link_with: overlay_lib, dependencies: preprocess_dep)

overlay_element_sources = files(
  'blur.cpp',
  'canvas.cpp',
  'composer.cpp',
  'composition_caps.cpp',
  'concealer.cpp',
  'frame_copier.cpp',
  'frame_samples.cpp',
  'held_results.cpp',
  'overlay.cpp',
  'overlay_element.cpp',
  'overlay_settings.cpp',
  'raster_drawing.cpp',
  'results_drawing.cpp',
  'stretch.cpp',
  'tile_map.cpp',
)
plugin_deps += overlay_dep
