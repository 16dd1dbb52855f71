executable('soak_server', '../bench/legacy_server.c', 'agitator.c',
  include_directories: top_include,
  dependencies: dependency('threads'))
executable('load', 'load.c', include_directories: top_include)
