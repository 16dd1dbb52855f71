foreach page : ['mnthread.1', 'mnthread.3', 'libmnthread.7']
  install_man(configure_file(input: page, output: page,
    configuration: {'VERSION': meson.project_version()}))
endforeach
