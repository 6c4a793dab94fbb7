project('highway', 'cpp', version: '1.2.0', license: 'Apache-2.0', default_options: ['warning_level=0', 'werror=false'])

include = include_directories('.', is_system: true)
static = '-DHWY_STATIC_DEFINE'
lib = static_library(
  'hwy',
  files('hwy/abort.cc', 'hwy/aligned_allocator.cc', 'hwy/per_target.cc', 'hwy/print.cc', 'hwy/targets.cc'),
  cpp_args: static,
  gnu_symbol_visibility: 'hidden',
  override_options: 'unity=off',
)
meson.override_dependency('libhwy', declare_dependency(link_with: lib, include_directories: include, compile_args: static))
