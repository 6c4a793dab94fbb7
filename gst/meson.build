gst_deps = [
  gst_dep,
  dependency('gstreamer-allocators-1.0', version: gst_version, include_type: 'system'),
  dependency('gstreamer-base-1.0', version: gst_version, include_type: 'system'),
  dependency('gstreamer-video-1.0', version: gst_version, include_type: 'system'),
]
if get_option('elements_sanitizer') != ''
  sanitizing = ['-fsanitize=' + get_option('elements_sanitizer'), '-fno-sanitize-recover=all', '-g1']
  gst_deps += declare_dependency(compile_args: sanitizing, link_args: sanitizing)
endif

# The metadata is a library of its own, so that applications can read it. Installed files find
# each other by relative paths, which hold under any prefix.
meta_sources = []
meta_deps = [gst_deps, runtime_dep]
subdir('meta')

meta_include = include_directories('meta/include')
meta_exports = configure_file(input: 'meta/exports.map.in', output: 'meta.map', configuration: release)
meta_lib = shared_library(
  'qtiqnn-meta',
  meta_sources,
  include_directories: meta_include,
  dependencies: meta_deps,
  # GStreamer never forgets the functions of a meta.
  link_args: ['-Wl,--version-script=' + meson.current_build_dir() / 'meta.map', '-Wl,-z,nodelete'],
  link_depends: meta_exports,
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
meta_dep = declare_dependency(
  link_with: meta_lib,
  include_directories: meta_include,
  dependencies: [gst_deps, runtime_dep],
)

install_subdir('meta/include/qtiqnn', install_dir: get_option('includedir'))
pkgconfig.generate(
  meta_lib,
  description: 'The tensors and results that the qtiqnn elements attach to GStreamer buffers',
  requires: 'gstreamer-1.0',
)
meson.override_dependency(
  'qtiqnn-meta',
  declare_dependency(link_with: meta_lib, include_directories: [meta_include, runtime_include], dependencies: gst_dep),
)

# The command reads calibration frames and cameras' addresses with the elements' own code.
frame_lib = static_library(
  'qtiqnn-frame',
  files('frame/mapped_frame.cpp', 'frame/stream_orientation.cpp', 'memory/dmabuf_imports.cpp', 'url.cpp'),
  dependencies: [gst_deps, preprocess_dep],
  gnu_symbol_visibility: 'inlineshidden',
)
frame_dep = declare_dependency(link_with: frame_lib, dependencies: [gst_deps, preprocess_dep])

plugin_sources = files('bus_errors.cpp', 'frame/frame_pool.cpp', 'plugin.cpp')
plugin_deps = [frame_dep, meta_dep, vision_dep, threads_dep]
subdir('memory')
subdir('interop')
subdir('inference')
subdir('postprocess')
subdir('tracker')
subdir('json')
subdir('overlay')
subdir('image')
subdir('source')

elements = []
foreach name, sources : {
  'inference': inference_element_sources,
  'postprocess': postprocess_element_sources,
  'tracker': tracker_element_sources,
  'json': json_element_sources,
  'overlay': overlay_element_sources,
  'image': image_element_sources,
  'source': source_element_sources,
}
  elements += static_library(
    name + '-element',
    sources,
    dependencies: plugin_deps,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach

# GStreamer does not search /usr/local, so under that default prefix the plugin alone goes where
# GStreamer keeps its own.
plugin_dir = get_option('libdir') / 'gstreamer-1.0'
plugin_rpath = '$ORIGIN/..'
if get_option('prefix') == '/usr/local' and not meson.is_cross_build()
  plugin_dir = gst_dep.get_variable('pluginsdir')
  plugin_rpath = get_option('prefix') / get_option('libdir')
endif

plugin_exports = meson.current_source_dir() / 'exports.map'
plugin = shared_library(
  'gstqtiqnn',
  plugin_sources,
  link_whole: elements,
  dependencies: plugin_deps,
  link_args: '-Wl,--version-script=' + plugin_exports,
  link_depends: plugin_exports,
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath,
)
plugin_build_dir = meson.current_build_dir()
