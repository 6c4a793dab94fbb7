runtime_include = include_directories('include')

# Highway compiles each kernel for the targets that are not disabled here. Arrays of vectors,
# which the kernels keep their sums in, do not exist for SVE.
if host_machine.cpu_family() == 'x86_64'
  hwy_targets = ['-DHWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_EMU128|HWY_SCALAR)']
else
  hwy_targets = [
    '-DHWY_COMPILE_ONLY_STATIC',
    '-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)',
  ]
  # GCC's first scheduling pass hoists so many loads that a tile of sums no longer fits.
  if cpp.get_id() == 'gcc'
    hwy_targets += '-fno-schedule-insns'
  endif
endif
hwy_dep = declare_dependency(
  dependencies: dependency('libhwy', version: '>= 1.0.3', include_type: 'system'),
  compile_args: hwy_targets,
)

# Highway includes a kernel's file again for each target, so each is compiled alone.
hwy_options = ['unity=off']

# What every part of the project builds on, linked into each.
base_lib = static_library(
  'qtiqnn-base',
  files(
    'base/aligned_memory.cpp',
    'base/checksum.cpp',
    'base/failed_download.cpp',
    'base/folder_listing.cpp',
    'base/json_text.cpp',
    'base/nearest_name.cpp',
    'base/paths.cpp',
    'base/pending_file.cpp',
    'base/read_file.cpp',
    'base/saved_text.cpp',
    'base/strand.cpp',
  ),
  include_directories: [root_include, runtime_include],
  dependencies: [fmt_dep, glib_dep, json_dep, dependency('libxxhash', version: '>= 0.8', include_type: 'system')],
  gnu_symbol_visibility: 'inlineshidden',
)
base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: [root_include, runtime_include],
  dependencies: fmt_dep,
)

# In a unit of its own, since every change to the source changes it.
build_id = vcs_tag(
  command: ['sh', meson.current_source_dir() / 'source_digest.sh'],
  input: 'base/build_id.cpp.in',
  output: 'build_id.cpp',
)

subdir('graph')
subdir('reference')
subdir('rewrite')
subdir('binary')
subdir('import')
subdir('cpu')
subdir('qnn')
subdir('qnn/abi')
subdir('core')
subdir('core/safety')
subdir('quantizer')

runtime_deps = [base_dep, hwy_dep, json_dep, reader_deps, threads_dep, cpp.find_library('dl', required: false)]
runtime_parts = []
# The slowest first, so that no core is left waiting for one at the end.
foreach name, sources : {
  'core': core_sources,
  'qnn': qnn_sources,
  'cpu': cpu_sources,
  'onnx': onnx_sources,
  'import': import_sources,
  'rewrite': rewrite_sources,
  'reference': reference_sources,
  'graph': graph_sources,
  'binary': binary_sources,
  'quantizer': quantizer_sources,
  'safety': safety_sources,
  'qnn-translate': qnn_translate_sources,
  'kernels': kernel_sources,
  'build-id': build_id,
}
  runtime_parts += static_library(
    'qtiqnn-' + name,
    sources,
    dependencies: runtime_deps,
    # The integer kernels round exactly as their plain twins do, so no product may be fused unasked.
    cpp_args: '-ffp-contract=off',
    gnu_symbol_visibility: 'inlineshidden',
    override_options: name == 'kernels' ? hwy_options : [],
  )
endforeach
runtime_exports = configure_file(input: 'exports.map.in', output: 'exports.map', configuration: release)
runtime_lib = shared_library(
  'qtiqnn',
  link_whole: runtime_parts,
  dependencies: runtime_deps,
  link_args: [
    '-Wl,--version-script=' + meson.current_build_dir() / 'exports.map',
    # Its calls of its own functions then need no search while a model loads.
    '-Wl,-Bsymbolic-functions',
    # A thread that was left in a library that hangs may outlive the last handle.
    '-Wl,-z,nodelete',
  ],
  link_depends: runtime_exports,
  version: meson.project_version(),
  install: true,
)

# The public API, and everything for the runtime's own tests.
runtime_dep = declare_dependency(link_with: runtime_lib, dependencies: base_dep)
runtime_internal_dep = declare_dependency(link_with: runtime_parts, dependencies: runtime_deps)

install_subdir('include/qtiqnn', install_dir: get_option('includedir'))
