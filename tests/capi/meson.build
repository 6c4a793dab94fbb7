test(
  'capi',
  executable(
    'capi-test',
    files('context_test.cpp', 'graph_test.cpp', 'model_test.cpp', 'safety_test.cpp'),
    cpp_args: stored_files,
    dependencies: [capi_dep, small_models_dep],
    override_options: test_options,
  ),
  depends: test_ops,
  protocol: 'gtest',
  suite: 'capi',
  timeout: 600,
)
