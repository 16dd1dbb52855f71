# The top meson.build links these into the command, so that it lands beside the library.
cli_deps = [
  dependency('glib-2.0', version: '>=2.64', include_type: 'system'),
  dependency('jansson'),
  dependency('libelf'),
  dependency('threads'),
  cc.find_library('m'),
]

# Where the command looks for the library.
bindir_to_libdir = '.'
foreach level : get_option('bindir').split('/')
  bindir_to_libdir = bindir_to_libdir / '..'
endforeach
install_paths = configuration_data()
install_paths.set_quoted('MNTHREAD_BINDIR', get_option('prefix') / get_option('bindir'))
install_paths.set_quoted('MNTHREAD_LIBDIR', get_option('prefix') / get_option('libdir'))
install_paths.set_quoted('MNTHREAD_BINDIR_TO_LIBDIR', bindir_to_libdir / get_option('libdir'))
configure_file(output: 'install_paths.h', configuration: install_paths)

cli_common_sources = files('common/arguments.c', 'common/proc.c', 'common/stats_file.c',
  'common/text.c')
ab_analysis_sources = files('ab/metrics.c', 'ab/report.c', 'ab/statistics.c')
cli_sources = cli_common_sources + ab_analysis_sources + files('main.c', 'run.c', 'doctor.c',
  'doctor_probes.c', 'common/preload.c', 'common/runtime_options.c', 'common/stats_folder.c',
  'ab/command.c', 'ab/counters.c', 'ab/job.c', 'ab/plan.c', 'ab/results.c', 'ab/tree.c',
  'ab/trial.c')

subdir('inspect')
