# Not every system has clang's sanitizer libraries; the tests are worth running without them.
sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
if not cc.has_multi_link_arguments(sanitizers)
  message('The core units are built without ASan and UBSan, whose libraries are missing')
  sanitizers = []
endif

top = meson.project_source_root()
core_units = executable('core_units',
  'main.c', 'fake_runtime.c', 'test_cache.c', 'test_futex_table.c', 'test_options.c',
  'test_run_queue.c', 'test_shared_memory.c', 'test_site.c', 'test_text.c', 'test_timer.c',
  top / 'core/cache.c', top / 'core/debug.c', top / 'core/futex_table.c', top / 'core/lock.c',
  top / 'core/text.c', top / 'core/timer.c', top / 'preload/linux/shared_memory.c',
  top / 'preload/options.c', top / 'x86/site.c',
  c_args: sanitizers + ['-UNDEBUG', '-DFUTEX_BUCKET_BITS=2', '-DRUN_QUEUE_SLOTS=8',
    '-DRUN_NEXT_SLOTS=2'],
  link_args: sanitizers,
  include_directories: top_include,
  dependencies: [dependency('check'), dependency('glib-2.0'), cc.find_library('Zydis')])
test('core', core_units, suite: 'unit')

# Only compiled here, to keep them current; tests/fuzz/run links them with libFuzzer.
static_library('runtime_fuzzers', '../../fuzz/options.c', '../../fuzz/site.c',
  include_directories: top_include, dependencies: dependency('glib-2.0'))
