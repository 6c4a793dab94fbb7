qnn_client_tests = executable(
  'qnn-client-tests',
  files('binary_test.cpp', 'control_test.cpp', 'memory_test.cpp', 'opening_test.cpp', 'safety_test.cpp'),
  dependencies: [small_models_dep, qnn_faults_dep],
  override_options: test_options,
)
test('qnn-client', qnn_client_tests, depends: [qnn_test_libs, test_ops], protocol: 'gtest', suite: 'runtime', timeout: 300)
