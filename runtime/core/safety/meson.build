safety_sources = files(
  'known_answer.cpp',
  'loading.cpp',
  'preparation.cpp',
  'process_priority.cpp',
  'supervision.cpp',
)
