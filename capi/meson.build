capi_include = include_directories('include')
capi_exports = meson.current_source_dir() / 'exports.map'
capi_lib = shared_library(
  'qtiqnn-c',
  files(
    'backend.cpp',
    'binary.cpp',
    'composition.cpp',
    'context.cpp',
    'context_config.cpp',
    'control.cpp',
    'door.cpp',
    'frames.cpp',
    'graph.cpp',
    'handles.cpp',
    'interface.cpp',
    'model.cpp',
    'tensor.cpp',
  ),
  include_directories: capi_include,
  dependencies: [vision_dep, threads_dep],
  link_args: '-Wl,--version-script=' + capi_exports,
  link_depends: capi_exports,
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN',
)
capi_dep = declare_dependency(link_with: capi_lib, include_directories: [capi_include, runtime_include])

install_subdir('include/qtiqnn', install_dir: get_option('includedir'))
pkgconfig.generate(
  name: 'qtiqnn',
  description: 'A runtime for neural networks, in C++ and in C',
  libraries: [runtime_lib, capi_lib],
)
meson.override_dependency('qtiqnn', declare_dependency(link_with: runtime_lib, dependencies: capi_dep))
