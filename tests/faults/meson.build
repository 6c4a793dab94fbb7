# For LD_PRELOAD, also in programs that have no sanitizer.
dl_dep = cpp.find_library('dl', required: false)
shared_module(
  'fault-injection',
  'injection.cpp',
  include_directories: root_include,
  dependencies: dl_dep,
  override_options: ['b_sanitize=none'],
)

test(
  'faults',
  executable(
    'faults-test',
    files('injection.cpp', 'c_api_test.cpp', 'elements_test.cpp', 'parameter_test.cpp'),
    dependencies: [capi_dep, gst_rig_dep, threads_dep, dl_dep],
    override_options: test_options,
  ),
  depends: plugin,
  protocol: 'gtest',
  suite: 'faults',
  timeout: 900,
)
