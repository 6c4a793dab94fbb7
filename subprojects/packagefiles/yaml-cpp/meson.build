project('yaml-cpp', 'cpp', version: '0.8.0', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

include = include_directories('include', is_system: true)
static = '-DYAML_CPP_STATIC_DEFINE'
lib = static_library(
  'yaml-cpp',
  files(
    'src/binary.cpp',
    'src/convert.cpp',
    'src/depthguard.cpp',
    'src/directives.cpp',
    'src/emit.cpp',
    'src/emitfromevents.cpp',
    'src/emitter.cpp',
    'src/emitterstate.cpp',
    'src/emitterutils.cpp',
    'src/exceptions.cpp',
    'src/exp.cpp',
    'src/memory.cpp',
    'src/node.cpp',
    'src/node_data.cpp',
    'src/nodebuilder.cpp',
    'src/nodeevents.cpp',
    'src/null.cpp',
    'src/ostream_wrapper.cpp',
    'src/parse.cpp',
    'src/parser.cpp',
    'src/regex_yaml.cpp',
    'src/scanner.cpp',
    'src/scanscalar.cpp',
    'src/scantag.cpp',
    'src/scantoken.cpp',
    'src/simplekey.cpp',
    'src/singledocparser.cpp',
    'src/stream.cpp',
    'src/tag.cpp',
  ),
  # This release leaves out an include that GCC 15 needs.
  cpp_args: [static, '-include', 'cstdint'],
  include_directories: include,
  gnu_symbol_visibility: 'hidden',
  override_options: 'unity=off',
)
meson.override_dependency('yaml-cpp', declare_dependency(link_with: lib, include_directories: include, compile_args: static))
