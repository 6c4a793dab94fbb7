# What the targets need of the command.
fuzzed_tools = static_library(
  'fuzzed-tools',
  files('../../tools/input_list.cpp', '../../tools/printing.cpp'),
  dependencies: vision_dep,
)

# The whole runtime is linked in, since the shared library hides the parts of its files.
fuzz_targets_dep = declare_dependency(
  link_with: [
    static_library(
      'fuzz-targets',
      files(
        'binary_targets.cpp',
        'ep_context_target.cpp',
        'model_targets.cpp',
        'pipeline_target.cpp',
        'sections.cpp',
        'settings_target.cpp',
        'targets.cpp',
        'text_targets.cpp',
        'trial.cpp',
        'updatable_context.cpp',
      ),
      dependencies: [launch_dep, vision_dep, test_support_dep],
      override_options: test_options,
    ),
    fuzzed_tools,
  ],
  link_whole: runtime_parts,
  dependencies: [runtime_deps, launch_dep, vision_dep, test_support_dep],
)

executable('fuzz-replay', 'replay.cpp', dependencies: fuzz_targets_dep, override_options: test_options)
executable('fuzz-binary-seeds', 'binary_seeds.cpp', dependencies: fuzz_targets_dep, override_options: test_options)

# Every build compiles this, and only one with Clang's libFuzzer can link it.
fuzzer_lib = static_library('fuzzer', files('libfuzzer.cpp', 'mutator.cpp'), dependencies: [base_dep, reader_deps])
if cpp.get_id() == 'clang'
  executable(
    'fuzzer',
    link_whole: fuzzer_lib,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_targets_dep,
    build_by_default: false,
  )
endif
