runtime_sources += files('base.c', 'blocking.c', 'buffer.c', 'cache.c', 'condition.c',
  'cpu_limit.c', 'cpu_time.c',
  'futex_table.c', 'idle.c', 'lock.c', 'monitor.c', 'park.c', 'pin.c', 'poller.c', 'scheduler.c',
  'search.c', 'solitude.c', 'stack_pool.c', 'text.c', 'thread.c', 'timer.c', 'trace.c', 'worker.c')
if get_option('b_ndebug') == 'false'
  runtime_sources += files('debug.c')
endif
