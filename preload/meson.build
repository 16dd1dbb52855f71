runtime_sources += files('clocks.c', 'clocks_coarse.c', 'clocks_extras.c', 'clocks_fakers.c',
  'conditions.c', 'gate.c', 'interpose.c', 'interpose_locks.c', 'load.c', 'message.c', 'objects.c',
  'options.c', 'rewrite.c', 'runtime.c', 'syscall_table.c', 'trap.c')
runtime_deps += [cc.find_library('dl'), dependency('threads')]

subdir('linux')
subdir('report')
