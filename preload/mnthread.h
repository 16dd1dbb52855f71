/*
 * mnthread.h: optional extras for programs that may run under libmnthread.
 *
 * Nothing needs linking. Each function uses the library if it was loaded with the program, and
 * plain libc otherwise. For C99 with POSIX clocks (-std=gnu99, or _POSIX_C_SOURCE) and for C++.
 */
#ifndef MNTHREAD_H
#define MNTHREAD_H

#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One instant on two clocks. */
struct mnthread_time {
	int64_t wall_ns;      /* CLOCK_REALTIME */
	int64_t monotonic_ns; /* CLOCK_MONOTONIC */
};

/* The library's side. Programs call the functions further down instead. */
#pragma GCC visibility push(default)
int mnthread_runtime_active(void);
int mnthread_runtime_pin(void);
int mnthread_runtime_unpin(void);
struct mnthread_time mnthread_runtime_now(void);
struct mnthread_time mnthread_runtime_now_coarse(void);
uint64_t mnthread_runtime_cputicks(void);
uint64_t mnthread_runtime_cputicks_per_second(void);
#pragma GCC visibility pop

/*
 * Calls the library's function if there is one. The address comes from the GOT by hand because,
 * in a position-dependent executable, the linker would fix an ordinary weak reference at null.
 */
#define MNTHREAD_CALL_OR(function, otherwise) \
	__extension__({ \
		__typeof__(function) *mnthread_found; \
		__asm__(".weak " #function "\n\t" \
			"{movq " #function "@GOTPCREL(%%rip), %0" \
			"|mov %0, QWORD PTR [rip + " #function "@GOTPCREL]}" \
			: "=r"(mnthread_found)); \
		mnthread_found ? mnthread_found() : (otherwise); \
	})

static inline int64_t mnthread_libc_ns(clockid_t id)
{
	struct timespec now;

	clock_gettime(id, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static inline struct mnthread_time mnthread_libc_time(clockid_t wall, clockid_t monotonic)
{
	struct mnthread_time now = {mnthread_libc_ns(wall), mnthread_libc_ns(monotonic)};

	return now;
}

/* Nonzero if this process's threads run M:N, which begins when it creates its first thread. */
static inline int mnthread_active(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_active, 0);
}

/* Precise wall and monotonic time from one read of the counter, whatever MNTHREAD_CLOCK says. */
static inline struct mnthread_time mnthread_now(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_now,
				mnthread_libc_time(CLOCK_REALTIME, CLOCK_MONOTONIC));
}

/* The same, as of the kernel's last timer tick. */
static inline struct mnthread_time mnthread_now_coarse(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_now_coarse,
				mnthread_libc_time(CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE));
}

/* A counter for timing short stretches, read after all earlier instructions have finished. */
static inline uint64_t mnthread_cputicks(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_cputicks,
				(uint64_t)mnthread_libc_ns(CLOCK_MONOTONIC));
}

/* The counter's rate. It is measured, and improves with time: ask after the stretch. */
static inline uint64_t mnthread_cputicks_per_second(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_cputicks_per_second, UINT64_C(1000000000));
}

/* Gives the calling thread a kernel thread of its own. Pins nest. Returns 0 or an errno value. */
static inline int mnthread_pin(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_pin, 0);
}

/* Undoes one mnthread_pin(). Returns 0 or an errno value. */
static inline int mnthread_unpin(void)
{
	return MNTHREAD_CALL_OR(mnthread_runtime_unpin, 0);
}

#ifdef __cplusplus
}
#endif

#endif
