test(
  'translate',
  executable(
    'translate-test',
    files('translate_test.cpp'),
    dependencies: graph_support_dep,
    override_options: test_options,
  ),
  protocol: 'gtest',
  suite: 'runtime',
)
