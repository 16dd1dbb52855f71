#ifndef MN_CORE_CPU_LIMIT_H
#define MN_CORE_CPU_LIMIT_H

#include <stdint.h>

/* The smaller of a kernel thread's CPU affinity and the cgroup quota, rounded up. Opens files. */
uint32_t cpu_limit(int tid);

#endif
