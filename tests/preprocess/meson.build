preprocess_test_deps = [test_support_dep, preprocess_dep, dependency('gstreamer-video-1.0', include_type: 'system')]
preprocess_test = executable(
  'preprocess_test',
  files('../support/allocation_counter.cpp', 'pixels_test.cpp', 'reference_test.cpp', 'tensor_test.cpp'),
  # Optimised, or these take minutes under QEMU.
  link_with: static_library(
    'reference-conversion',
    files('picture.cpp', 'reference_conversion.cpp'),
    dependencies: preprocess_test_deps,
  ),
  dependencies: preprocess_test_deps,
  override_options: test_options,
)
test('preprocess', preprocess_test, protocol: 'gtest', suite: ['preprocess', 'kernels'], timeout: 600)
