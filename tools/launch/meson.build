launch_deps = [frame_dep, models_dep, dependency('yaml-cpp', include_type: 'system')]
launch_lib = static_library(
  'qtiqnn-launch',
  files(
    'check.cpp',
    'earlier_files.cpp',
    'expansion.cpp',
    'frame_meter.cpp',
    'imsdk_filter.cpp',
    'imsdk_yaml.cpp',
    'launch.cpp',
    'launch_line.cpp',
    'line_reader.cpp',
    'parameter_values.cpp',
    'pipeline_folders.cpp',
    'player.cpp',
    'property_check.cpp',
    'reporter.cpp',
    'script_file.cpp',
    'syntax.cpp',
    'wiring.cpp',
    'yaml_nodes.cpp',
  ),
  cpp_args: '-DQTIQNN_DATADIR_FROM_BINDIR="@0@"'.format('/'.join(up_from_bindir) / get_option('datadir')),
  dependencies: launch_deps,
  # It reads a few lines, once.
  override_options: ['optimization=0'],
)
launch_dep = declare_dependency(link_with: launch_lib, dependencies: launch_deps)
