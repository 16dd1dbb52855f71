/* Wall and monotonic time of one instant. Async-signal-safe; these use the vDSO's stack. */
#ifndef MN_VDSO_INSTANT_H
#define MN_VDSO_INSTANT_H

#include <stdint.h>

struct instant {
	int64_t wall_ns, monotonic_ns;
};

struct instant instant_now(void);
struct instant instant_now_coarse(void);

#endif
