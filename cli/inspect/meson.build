cli_deps += [
  dependency('libdw'),
  dependency('libunwind-generic'),
  dependency('ncursesw'),
  # For its demangler. The bare name would need a C++ compiler's development files.
  declare_dependency(link_args: '-l:libstdc++.so.6'),
]

syscall_names = ''
foreach line : run_command(cc.cmd_array(), '-dM', '-E', '-include', 'asm/unistd.h', '-xc',
    '/dev/null', check: true).stdout().split('\n')
  if line.startswith('#define __NR_')
    syscall_names += '[@1@] = "@0@", '.format(line.split()[1].split('__NR_')[1], line.split()[2])
  endif
endforeach
configure_file(output: 'syscall_names.h', configuration: {'SYSCALL_NAMES': syscall_names})

cli_sources += files('capture.c', 'dump.c', 'modules.c', 'prometheus.c', 'roster.c', 'stat.c',
  'target.c', 'threads.c', 'top.c', 'top_screen.c', 'trace.c', 'trace_json.c', 'trace_reader.c',
  'unwind.c', 'waits.c', 'words.c')
# The command counts a process and writes its figures with the library's own code.
cli_sources += files('../../core/text.c', '../../preload/report/census.c',
  '../../preload/report/stats_text.c')

# gdb loads auto-load/PATH-gdb.py with the library at PATH. The system's gdb does not look in
# /usr/local/share.
gdb_data = get_option('prefix') == '/usr/local' ? '/usr/share' : get_option('datadir')
install_data('libmnthread-gdb.py', rename: 'libmnthread.so.0-gdb.py',
  install_dir: gdb_data / 'gdb/auto-load' + get_option('prefix') / get_option('libdir'))
