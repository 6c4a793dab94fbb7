project('flatbuffers', version: '23.5.26', license: 'Apache-2.0')

flatbuffers_dep = declare_dependency(include_directories: include_directories('include', is_system: true))
