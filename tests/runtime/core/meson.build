# Through the shared library, as an application uses it.
small_models_dep = declare_dependency(
  link_with: static_library(
    'small-models',
    'small_models.cpp',
    dependencies: [runtime_dep, test_support_dep],
    override_options: test_options,
  ),
  dependencies: [runtime_dep, test_support_dep, threads_dep],
)

api_tests = executable(
  'api-tests',
  files(
    '../../support/allocation_counter.cpp',
    'api_test.cpp',
    'binary_test.cpp',
    'format_test.cpp',
    'network_test.cpp',
    'op_package_test.cpp',
    'profile_test.cpp',
    'resources_test.cpp',
    'settings_test.cpp',
  ),
  cpp_args: stored_files,
  dependencies: [small_models_dep, glib_dep, json_dep],
  override_options: test_options,
)
test('api', api_tests, depends: test_ops, protocol: 'gtest', suite: 'runtime', timeout: 600)

concurrency_tests = executable(
  'concurrency-tests',
  files('execution_test.cpp', 'memory_test.cpp', 'updates_test.cpp'),
  dependencies: small_models_dep,
  override_options: test_options,
)
test('concurrency', concurrency_tests, depends: test_ops, protocol: 'gtest', suite: 'runtime', timeout: 600)
