random_program = executable('random_program',
  files('cancel.c', 'io.c', 'locks.c', 'main.c', 'processes.c', 'signals.c', 'threads.c'),
  c_args: ['-frounding-math', '-Wno-unused-parameter'] +
    cc.get_supported_arguments('-Wno-clobbered'),
  include_directories: top_include,
  dependencies: [dependency('threads'), cc.find_library('m')])

test('differential', find_program('run'),
  args: ['--build', meson.project_build_root(), '--no-build', '1-300'],
  depends: [random_program, libmnthread],
  timeout: 300)
