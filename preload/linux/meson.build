runtime_sources += files('async_io.c', 'clone.c', 'cpu_clock.c', 'cpu_split.c', 'cycle_counter.c',
  'deaths.c', 'descriptor.c',
  'descriptor_calls.c', 'futex.c', 'futex_owned.c', 'identity.c', 'memory.c', 'own_descriptors.c', 'poll.c',
  'privileges.c', 'process.c', 'procfs.c', 'procfs_files.c', 'real_call.c', 'scheduling.c',
  'seccomp.c', 'shared_memory.c', 'signal_action.c', 'signal_calls.c', 'signal_delivery.c',
  'signal_leader.c', 'signal_queue.c',
  'socket.c', 'task.c', 'time.c', 'transfer.c', 'waiting.c')
