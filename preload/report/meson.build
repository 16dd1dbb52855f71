runtime_sources += files('../../core/trace.c', 'census.c', 'layout.c', 'output.c', 'report.c',
  'stats_text.c', 'trace_file.c')
