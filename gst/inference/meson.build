inference_element_sources = files(
  'allocation.cpp',
  'dispatcher.cpp',
  'exported_outputs.cpp',
  'inference_element.cpp',
  'inference_stream.cpp',
  'model_loader.cpp',
  'network.cpp',
  'overload.cpp',
  'properties.cpp',
  'regions.cpp',
  'request_queue.cpp',
  'shared_model.cpp',
  'stream_output.cpp',
  'tensor_export.cpp',
  'tensor_pool.cpp',
  'track_results.cpp',
)

# It is one of the "bad" plugins' libraries, from 1.24.
analytics_dep = dependency('gstreamer-analytics-1.0', include_type: 'system', required: get_option('analytics'))
features += {'analytics': analytics_dep.found()}
if analytics_dep.found()
  analytics_dep = declare_dependency(
    dependencies: analytics_dep,
    compile_args: ['-DQTIQNN_HAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API'],
  )
  plugin_deps += analytics_dep
endif
