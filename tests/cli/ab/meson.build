ab_units = executable('ab_units', 'units.c', ab_analysis_sources, cli_common_sources,
  include_directories: top_include,
  dependencies: [cli_deps, dependency('check', required: false, disabler: true)])
test('ab_units', ab_units, workdir: meson.current_source_dir(), suite: 'cli')

ab_subjects = [
  executable('subject', 'subject.c', dependencies: dependency('threads')),
  executable('http_subject', '../../bench/legacy_server.c', dependencies: dependency('threads')),
  executable('static_subject', 'subject.c', dependencies: dependency('threads'),
    override_options: ['b_sanitize=none'], link_args: '-static', build_by_default: false),
]
foreach topic : ['ab_batch', 'ab_server', 'run', 'doctor', 'manual', 'plot']
  test(topic, find_program('python3', required: false, disabler: true),
    args: ['-B', files('test_@0@.py'.format(topic))],
    env: {'BUILD_DIR': meson.project_build_root()},
    depends: [ab_subjects, libmnthread, mnthread_command],
    timeout: 120,
    suite: 'cli')
endforeach
