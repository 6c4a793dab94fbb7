source_element_sources = files('camera.cpp', 'reader.cpp', 'source_element.cpp')
