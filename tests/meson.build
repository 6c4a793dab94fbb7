gtest_deps = [
  dependency('gtest', main: true, include_type: 'system'),
  dependency('gmock', include_type: 'system'),
]

# Test code compiles several times faster without optimisation.
test_options = ['optimization=0']

test_support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    files('support/gate.cpp', 'support/onnx_writer.cpp', 'support/samples.cpp', 'support/temporary_folder.cpp'),
    dependencies: [base_dep, gtest_deps, reader_deps],
    override_options: test_options,
  ),
  dependencies: [base_dep, gtest_deps, reader_deps],
)

stored_files = '-DQTIQNN_STORED_FILES="@0@"'.format(meson.current_source_dir() / 'stored')
test_ops = shared_module('test-ops', 'support/test_ops.c', c_args: '-D_DEFAULT_SOURCE', include_directories: runtime_include)
# For LD_PRELOAD, also in programs that have no sanitizer.
shared_module('adopt-locale', 'support/adopt_locale.cpp', override_options: ['b_sanitize=none'])

subdir('provider')
subdir('runtime')
subdir('preprocess')
subdir('postprocess')
subdir('models')
subdir('capi')
subdir('gst')
subdir('soak')
subdir('faults')
subdir('fuzz')
alias_target('kernel-tests', cpu_tests, preprocess_test)

# What stands in for an absent library is compiled here, so that it is still checked.
static_library(
  'stand-ins',
  files('../gst/overlay/text_without_pango.cpp', '../tools/download_without_curl.cpp'),
  dependencies: [gst_deps, preprocess_dep],
  override_options: test_options,
)
