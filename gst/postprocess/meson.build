postprocess_element_sources = files('frame_decoder.cpp', 'postprocess_element.cpp', 'postprocess_settings.cpp')
