inspect_subjects = [
  executable('known_state', 'known_state.c', include_directories: top_include,
    c_args: '-Wno-unused-parameter', override_options: ['b_sanitize=none', 'debug=true'],
    dependencies: [dependency('threads'), cc.find_library('dl')]),
  shared_library('other_version', 'other_version.c', include_directories: top_include,
    override_options: ['b_sanitize=none']),
]
foreach topic : ['stat', 'threads', 'dump', 'top', 'trace', 'refusals', 'other_tools']
  test('inspect_' + topic, find_program('python3', required: false, disabler: true),
    args: ['-B', files('test_@0@.py'.format(topic))],
    env: {'BUILD_DIR': meson.project_build_root()},
    depends: [inspect_subjects, libmnthread, mnthread_command],
    timeout: 120,
    suite: 'cli')
endforeach

# Only compiled here, to keep them current; each says how to link it with libFuzzer.
static_library('reader_fuzzers', '../../fuzz/stats_reader.c', '../../fuzz/trace_reader.c',
  include_directories: top_include, dependencies: cli_deps)
