project('fmt', 'cpp', version: '10.1.1', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

include = include_directories('include', is_system: true)
lib = static_library('fmt', 'src/format.cc', include_directories: include, gnu_symbol_visibility: 'hidden')
meson.override_dependency('fmt', declare_dependency(link_with: lib, include_directories: include))
