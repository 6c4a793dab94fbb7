binary_sources = files(
  'byte_source.cpp',
  'container.cpp',
  'context_file.cpp',
  'graph_codec.cpp',
  'message.cpp',
  'safety_record.cpp',
  'section_file.cpp',
)
