# The catalogue is built in, so that the command and the plugin need no data files to find.
catalogue_text = ''
foreach name : [
  'yolox-s.modelinfo',
  'detr-resnet-50.modelinfo',
  'nanodet.modelinfo',
  'yunet.modelinfo',
  'resnet-50.modelinfo',
  'timm-resnet18.modelinfo',
  'timm-resnet50.modelinfo',
  'pphumanseg.modelinfo',
  'coco.txt',
]
  content = import('fs').read('catalogue' / name)
  catalogue_text += 'EmbeddedFile{"' + name + '", R"file(' + content + ')file"},\n'
endforeach
configure_file(
  input: 'catalogue_files.inc.in',
  output: 'catalogue_files.inc',
  configuration: {'FILES': catalogue_text},
)

models_deps = [runtime_dep, json_dep, glib_dep]

models_lib = static_library(
  'qtiqnn-models',
  files(
    'ai_hub_folder.cpp',
    'assignment.cpp',
    'catalogue.cpp',
    'context_cache.cpp',
    'description.cpp',
    'description_file.cpp',
    'file_identity.cpp',
    'hub_config.cpp',
    'image_input.cpp',
    'key_file.cpp',
    'label_file.cpp',
    'loaded_model.cpp',
    'model_source.cpp',
    'networks/detr.cpp',
    'networks/layers.cpp',
    'networks/module.cpp',
    'networks/resnet.cpp',
    'onnx_properties.cpp',
    'plain_text.cpp',
    'safetensors.cpp',
    'setting_text.cpp',
    'table_row.cpp',
    'tflite_properties.cpp',
    'ultralytics.cpp',
    'yaml_text.cpp',
  ),
  dependencies: [
    models_deps,
    reader_deps,
    dependency('yaml-cpp', version: '>= 0.7', include_type: 'system'),
    dependency('zlib', include_type: 'system'),
  ],
  gnu_symbol_visibility: 'inlineshidden',
)
models_dep = declare_dependency(link_with: models_lib, dependencies: models_deps)
