cpu_tests = executable(
  'cpu-tests',
  files(
    'arena_test.cpp',
    'bands_test.cpp',
    'fast_cores_test.cpp',
    'halves_test.cpp',
    'integer_layers_test.cpp',
    'planner_test.cpp',
    'recurrent_test.cpp',
    'spatial_layers_test.cpp',
    'tensor_layers_test.cpp',
    'trial_graph.cpp',
  ),
  dependencies: graph_support_dep,
  override_options: test_options,
)
test('cpu', cpu_tests, protocol: 'gtest', suite: ['runtime', 'kernels'], timeout: 600)
