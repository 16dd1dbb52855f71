project('libmnthread', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.56',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_ndebug=true'])

if host_machine.cpu_family() != 'x86_64' or host_machine.system() != 'linux'
  error('libmnthread runs on x86-64 Linux only')
endif

cc = meson.get_compiler('c')
top_include = include_directories('.')
add_project_arguments('-D_GNU_SOURCE', '-DMNTHREAD_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

# The runtime runs in place of a syscall instruction, so it must leave the vector registers alone,
# and between two threads, where no stack canary or TLS is its own.
runtime_args = ['-mno-sse', '-mno-mmx', '-mno-80387', '-fno-stack-protector', '-fcf-protection=none',
  '-U_FORTIFY_SOURCE', '-fvisibility=hidden', '-fasynchronous-unwind-tables']
runtime_sources = []
runtime_deps = []
runtime_link_args = []

subdir('x86')
subdir('vdso')
subdir('core')
subdir('preload')

version_script = meson.current_source_dir() / 'preload' / 'libmnthread.map'
libmnthread = shared_library('mnthread', runtime_sources,
  c_args: runtime_args,
  include_directories: top_include,
  dependencies: runtime_deps,
  # initfirst: another library's constructor may start a thread.
  link_args: runtime_link_args + ['-Wl,--version-script=' + version_script,
    '-Wl,-z,initfirst,-z,now,-z,nodelete,-z,noexecstack'],
  link_depends: version_script,
  soversion: 0,
  install: true)

subdir('cli')
mnthread_command = executable('mnthread', cli_sources,
  include_directories: top_include,
  dependencies: cli_deps,
  install: true)

install_headers('preload/mnthread.h')
install_data('cli/completion.bash', rename: 'mnthread',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')
# A program calls nothing of ours by name, so --as-needed would drop the library.
import('pkgconfig').generate(name: 'mnthread',
  description: 'M:N scheduler for unmodified pthread programs',
  libraries: ['-L${libdir}', '-Wl,--push-state,--no-as-needed,-lmnthread,--pop-state'])
meson.add_install_script('scripts/refresh-loader-cache', get_option('prefix') / get_option('libdir'))
subdir('docs/man')

subdir('tests')
