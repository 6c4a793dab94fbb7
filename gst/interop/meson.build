plugin_sources += files('analytics_mirror.cpp', 'foreign_regions.cpp', 'region_mirror.cpp')
