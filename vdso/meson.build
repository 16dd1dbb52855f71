vdso_sources = files('clock.c', 'clocksource.c', 'coarse_cache.c', 'elf_arena.c', 'instant.c',
  'symbols.c', 'ticks.c', 'vdso.c')

# See elf_arena.c for why libelf is static and what is wrapped.
vdso_libelf = declare_dependency(
  dependencies: cc.find_library('elf', static: true, has_headers: 'gelf.h'),
  link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=free,--wrap=__libelf_seterrno',
    '-Wl,--wrap=eu_search_tree_init,--wrap=eu_search_tree_fini'])

runtime_sources += vdso_sources
runtime_deps += vdso_libelf
