project(
  'qtiqnn',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>= 0.61',
  default_options: [
    'buildtype=release',
    'optimization=2',
    'cpp_std=c++20',
    'c_std=c11',
    'warning_level=3',
    # A target's files are compiled as one, several times faster, so their private names must differ.
    'unity=on',
    'unity_size=100',
  ],
)

cpp = meson.get_compiler('cpp')
pkgconfig = import('pkgconfig')

add_project_arguments(
  '-DQTIQNN_VERSION="@0@"'.format(meson.project_version()),
  # Options are aggregates, and designated initialisers leave most of their fields out.
  cpp.get_supported_arguments('-Wshadow', '-Wno-missing-field-initializers', '-Wno-psabi'),
  # GCC takes the files of a unity build for headers.
  cpp.get_supported_arguments('-Wno-subobject-linkage'),
  language: 'cpp',
)

# Symbols are bound as a library loads, and not during a first frame. Their table is then read-only.
add_project_link_arguments('-Wl,-z,now', '-Wl,-z,relro', language: ['c', 'cpp'])

# Private headers are included by their path from here.
root_include = include_directories('.')

fmt_dep = dependency('fmt', version: '>= 8', include_type: 'system')
glib_dep = dependency('glib-2.0', version: '>= 2.64', include_type: 'system')
json_dep = dependency('nlohmann_json', version: '>= 3.10', include_type: 'system')
threads_dep = dependency('threads')

# Of these we use only headers, which not every system lists for pkg-config.
reader_deps = []
foreach name, header : {'flatbuffers': 'flatbuffers/verifier.h', 'protozero': 'protozero/pbf_reader.hpp'}
  forced = get_option('wrap_mode') == 'forcefallback' or name in get_option('force_fallback_for')
  if forced or not cpp.has_header(header)
    reader_deps += subproject(name).get_variable(name + '_dep')
  endif
endforeach

# Fills in the private node of a library's version script.
release = {'VERSION': meson.project_version()}

subdir('runtime')
subdir('provider')
subdir('preprocess')
subdir('postprocess')
subdir('models')
subdir('vision')
subdir('capi')
product = [provider_libs, capi_lib]

gst_version = '>= 1.20'
gst_dep = dependency('gstreamer-1.0', version: gst_version, include_type: 'system', required: get_option('gstreamer'))
features = {'gstreamer': gst_dep.found()}
if gst_dep.found()
  subdir('gst')
  product += plugin
endif

tools_option = get_option('tools').require(gst_dep.found(), error_message: 'the command needs GStreamer')
cli11_dep = dependency('CLI11', version: '>= 2.1', include_type: 'system', required: tools_option, allow_fallback: true)
features += {'tools': cli11_dep.found()}
if cli11_dep.found()
  subdir('tools')
  subdir('pipelines')
  product += qtiqnn_command
endif

alias_target('product', product)
summary(features, bool_yn: true, section: 'Features')

if get_option('tests')
  foreach name : ['gstreamer', 'tools', 'curl', 'pango']
    assert(features[name], 'The tests need the feature ' + name)
  endforeach
  subdir('examples')
  subdir('tests')
endif
if get_option('benchmarks')
  assert(features['gstreamer'], 'The benchmarks need the feature gstreamer')
  subdir('bench')
endif
