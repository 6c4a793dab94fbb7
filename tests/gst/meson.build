gst_rig_deps = [
  test_support_dep,
  meta_dep,
  dependency('gstreamer-app-1.0', version: gst_version, include_type: 'system'),
  dependency('gstreamer-check-1.0', version: gst_version, include_type: 'system'),
]
gst_rig_dep = declare_dependency(
  link_whole: static_library(
    'gst-rig',
    files('rig/environment.cpp', 'rig/frames.cpp', 'rig/harness.cpp', 'rig/pipeline.cpp'),
    dependencies: gst_rig_deps,
    override_options: test_options,
  ),
  dependencies: gst_rig_deps,
)

# One program for each entry.
gst_tests = {}
gst_tests += {
  'inference': {
    'sources': files(
      'inference/frames_test.cpp',
      'inference/further_inputs_test.cpp',
      'inference/memory_test.cpp',
      'inference/model_change_test.cpp',
      'inference/models_test.cpp',
      'inference/regions_test.cpp',
      'inference/sharing_test.cpp',
      'inference/streams_test.cpp',
    ),
    'dependencies': [analytics_dep, json_dep],
  },
}
gst_tests += {'chaos': {'sources': files('inference/chaos_test.cpp', 'rig/glib_locks.cpp')}}
gst_tests += {'tensor-meta': {'sources': files('tensor_meta_from_c.c', 'tensor_meta_test.cpp')}}
gst_tests += {
  'tracking': {'sources': files('other_elements_test.cpp', 'tracker_test.cpp'), 'dependencies': analytics_dep},
}
gst_tests += {'json': {'sources': files('json_test.cpp')}}
gst_tests += {
  'overlay': {
    'sources': files(
      'overlay/blur_test.cpp',
      'overlay/composition_test.cpp',
      'overlay/drawing_test.cpp',
      'overlay/image_test.cpp',
      'overlay/shapes_test.cpp',
      'overlay/typesetter_test.cpp',
    ),
    'dependencies': overlay_dep,
  },
}
results_reader_dep = declare_dependency(
  link_with: static_library(
    'results-meta-from-c',
    'results_meta_from_c.c',
    dependencies: meta_dep,
    override_options: ['c_std=c99'],
  ),
)
gst_tests += {'results-meta': {'sources': files('results_meta_test.cpp'), 'dependencies': results_reader_dep}}
gst_tests += {'postprocess': {'sources': files('own_decoder_test.cpp', 'postprocess_test.cpp')}}

gst_test_programs = []
foreach name, entry : gst_tests
  program = executable(
    name + '-test',
    entry['sources'],
    dependencies: [gst_rig_dep, entry.get('dependencies', [])],
    override_options: test_options,
  )
  test('gst-' + name, program, depends: [plugin, test_ops], protocol: 'gtest', suite: 'gst', timeout: 180)
  gst_test_programs += program
endforeach
alias_target('gst-tests', plugin, test_ops, gst_test_programs)

# It needs devices, so .ci/dmabuf runs it in a virtual machine.
executable('devices-test', 'inference/devices_test.cpp', dependencies: [gst_rig_dep, qnn_faults_dep], override_options: test_options)
