runtime_sources += files('census.c', 'layout.c', 'output.c', 'report.c', 'stats_text.c',
  'trace_file.c')
