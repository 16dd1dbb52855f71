/* What the clock units share. Check runs each test in a process of its own. */
#ifndef MN_TESTS_CLOCK_UNITS_H
#define MN_TESTS_CLOCK_UNITS_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#define MS INT64_C(1000000)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

void add_coarse_tests(TCase *tests);
void add_instant_tests(TCase *tests);
void add_symbols_tests(TCase *tests);
void add_ticks_tests(TCase *tests);
void add_vdso_tests(TCase *tests);

/* A kernel whose time moves only when told to, so that its clock can be stepped. */
struct fake_kernel {
	int64_t now, last_tick; /* monotonic */
	int64_t wall_offset;
	int precise_reads, coarse_reads;
	void (*after_read)(clockid_t clock);
	struct timespec *shown; /* where it also keeps its two coarse clocks, if anywhere */
};

extern struct fake_kernel kernel;

/* Puts it in the place of the vDSO. */
void fake_kernel_install(void);
void fake_kernel_tick(void);
void fake_kernel_step(int64_t ns);

#endif
