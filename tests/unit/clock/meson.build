clock_units = executable('clock_units',
  'main.c', 'fake_kernel.c', 'test_coarse.c', 'test_instant.c', 'test_symbols.c', 'test_ticks.c',
  'test_vdso.c', vdso_sources, '../../../x86/tsc.c', '../../../preload/clocks_coarse.c',
  include_directories: top_include,
  dependencies: [dependency('check'), vdso_libelf, cc.find_library('dl')])
test('clock', clock_units, suite: 'unit')
