json_element_sources = files(
  'file_sender.cpp',
  'json_element.cpp',
  'line_file.cpp',
  'line_sender.cpp',
  'mqtt_url.cpp',
  'record.cpp',
  'recorder.cpp',
)
plugin_deps += [json_dep, postprocess_dep, threads_dep]

mosquitto_dep = dependency('libmosquitto', version: '>= 2.0', include_type: 'system', required: get_option('mqtt'))
features += {'mqtt': mosquitto_dep.found()}
configure_file(output: 'json_features.h', configuration: {'QTIQNN_HAS_MQTT': mosquitto_dep.found().to_int()})
if mosquitto_dep.found()
  json_element_sources += files('mqtt_connection.cpp', 'mqtt_outbox.cpp', 'mqtt_sender.cpp', 'mqtt_target.cpp')
  plugin_deps += mosquitto_dep
endif
