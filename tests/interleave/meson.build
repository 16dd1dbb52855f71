test('interleave', find_program('python3', required: false, disabler: true),
  args: ['-B', files('run'), '--quick'], timeout: 120, suite: 'unit')
