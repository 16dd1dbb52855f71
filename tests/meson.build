# The whole-program cases, the applications and glibc's tests have runners of their own: see
# docs/testing.md.
fs = import('fs')
foreach folder : ['unit/clock', 'unit/core', 'cli/ab', 'cli/inspect', 'docs', 'interleave',
  'bench', 'differential', 'soak', 'systems']
  if fs.is_file(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
