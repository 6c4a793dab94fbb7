test(
  'models',
  executable(
    'models-test',
    files(
      'context_cache_test.cpp',
      'description_test.cpp',
      'exporters_test.cpp',
      'image_input_test.cpp',
      'label_file_test.cpp',
      'loaded_model_test.cpp',
      'model_source_test.cpp',
      'safetensors_test.cpp',
    ),
    dependencies: [test_support_dep, models_dep, postprocess_dep],
    override_options: test_options,
  ),
  protocol: 'gtest',
  suite: 'models',
  timeout: 600,
)
