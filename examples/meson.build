# Each sees only the installed headers and libraries, as an application does.
executable('compose', 'compose.cpp', include_directories: runtime_include, link_with: runtime_lib)
executable('detect', 'detect.c', dependencies: capi_dep, override_options: ['c_std=c99'])
shared_module('threshold', 'threshold_op.c', include_directories: runtime_include, override_options: ['c_std=c99'])
executable('v4l2_dmabuf', 'v4l2_dmabuf.cpp', include_directories: runtime_include, link_with: runtime_lib)
executable(
  'camera',
  'camera.c',
  include_directories: [meta_include, runtime_include],
  link_with: meta_lib,
  dependencies: dependency('gstreamer-app-1.0', version: gst_version, include_type: 'system'),
)
