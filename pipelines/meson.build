install_subdir(
  meson.current_source_dir(),
  exclude_files: ['meson.build', 'systemd/qtiqnn@.service.in'],
  install_dir: get_option('datadir') / 'qtiqnn',
)

configure_file(
  input: 'systemd/qtiqnn@.service.in',
  output: 'qtiqnn@.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
