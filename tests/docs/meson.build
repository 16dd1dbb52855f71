test('compatibility_page', find_program('python3', required: false, disabler: true),
  args: files('compatibility.py'), suite: 'docs')
