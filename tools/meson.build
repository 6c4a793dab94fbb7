# CLI11 is slow to optimise, and parses one line.
command_line_lib = static_library(
  'qtiqnn-command-line',
  files('completion/completion.cpp', 'main.cpp'),
  dependencies: [base_dep, cli11_dep],
  override_options: ['optimization=0'],
)

# The installed command finds the runtime wherever the prefix is.
up_from_bindir = []
foreach _ : get_option('bindir').split('/')
  up_from_bindir += '..'
endforeach

curl_dep = dependency('libcurl', include_type: 'system', required: get_option('curl'))
features += {'curl': curl_dep.found()}

subdir('launch')

qtiqnn_command = executable(
  'qtiqnn',
  files(
    'bench.cpp',
    'calibration_set.cpp',
    'compile.cpp',
    'description_beside.cpp',
    'description_template.cpp',
    'doctor/backends.cpp',
    'doctor/board.cpp',
    'doctor/doctor.cpp',
    'doctor/isolation.cpp',
    'doctor/libraries.cpp',
    'doctor/plugin_check.cpp',
    'doctor/trial.cpp',
    curl_dep.found() ? 'download_with_curl.cpp' : 'download_without_curl.cpp',
    'fetch.cpp',
    'frame_feeder.cpp',
    'frame_reader.cpp',
    'graph_boundary.cpp',
    'info.cpp',
    'input_list.cpp',
    'model_arguments.cpp',
    'printing.cpp',
    'progress_bar.cpp',
    'quantize.cpp',
    'result_files.cpp',
    'run.cpp',
    'safety_report.cpp',
    'sample_inputs.cpp',
    'timing.cpp',
  ),
  link_whole: command_line_lib,
  dependencies: [frame_dep, launch_dep, vision_dep, curl_dep],
  install: true,
  # In /usr that would lead to GStreamer too, which would take its plugins there for other ones.
  install_rpath: get_option('prefix') == '/usr' ? '' : '$ORIGIN' / '/'.join(up_from_bindir) / get_option('libdir'),
)

install_man('qtiqnn.1')
install_data('completion/qtiqnn.bash', rename: 'qtiqnn', install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completion/qtiqnn.zsh', rename: '_qtiqnn', install_dir: get_option('datadir') / 'zsh/site-functions')
