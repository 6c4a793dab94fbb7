soak_test = executable(
  'soak-test',
  files('runs.cpp', 'scene.cpp', 'soak_test.cpp', 'stream.cpp', 'usage.cpp'),
  dependencies: gst_rig_dep,
  override_options: test_options,
)
test(
  'soak',
  soak_test,
  # Or the free blocks that glibc and GLib keep for each thread would count as in use.
  env: {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0', 'G_SLICE': 'always-malloc'},
  depends: plugin,
  protocol: 'gtest',
  suite: 'soak',
  timeout: 300,
)
