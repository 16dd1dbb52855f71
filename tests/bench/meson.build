# Plain pthread programs that know nothing of the library; scripts/bench times them.
bench_threads = dependency('threads')
legacy_server = executable('legacy_server', 'legacy_server.c', dependencies: bench_threads)
executable('event_server', 'event_server.c')
executable('micro', 'micro.c', dependencies: bench_threads)
wide = executable('wide',
  files('wide/calls.c', 'wide/files.c', 'wide/locks.c', 'wide/loops.c', 'wide/main.c',
    'wide/memory.c', 'wide/processes.c', 'wide/signals.c', 'wide/sockets.c', 'wide/threads.c',
    'wide/timers.c', 'wide/waits.c'),
  c_args: ['-Wno-unused-parameter', '-Wno-missing-field-initializers'],
  include_directories: top_include,
  dependencies: bench_threads)

if import('fs').exists('clocks.c')
  executable('clocks', 'clocks.c',
    include_directories: [top_include, include_directories('../../preload')],
    dependencies: [bench_threads, cc.find_library('dl')])
endif
