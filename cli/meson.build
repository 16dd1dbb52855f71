# The top meson.build links these into the command, so that it lands beside the library.
cli_deps = [
  dependency('glib-2.0', version: '>=2.64', include_type: 'system'),
  dependency('jansson'),
  dependency('libelf'),
  cc.find_library('m'),
]
cli_common_sources = files('common/arguments.c', 'common/stats_file.c', 'common/text.c')
cli_sources = files('main.c') + cli_common_sources
