project('xxhash', 'c', version: '0.8.3', license: 'BSD-2-Clause', default_options: ['warning_level=0', 'werror=false'])

include = include_directories('.', is_system: true)
lib = static_library('xxhash', 'xxhash.c', gnu_symbol_visibility: 'hidden')
meson.override_dependency('libxxhash', declare_dependency(link_with: lib, include_directories: include))
