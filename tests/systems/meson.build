seccomp = dependency('libseccomp', required: false, disabler: true)
executable('confine', 'confine.c', dependencies: seccomp)
