/*
 * Property tests: random operations on the real code and on a simple model, which must agree. Check
 * runs each test in a process of its own.
 */
#ifndef MN_TESTS_CORE_UNITS_H
#define MN_TESTS_CORE_UNITS_H

#include <check.h>
#include <glib.h>

#include "core/thread.h"

enum { STEPS = 20000 };

/* Unlike ck_assert(), it makes no syscall when it holds. */
#define EXPECT(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

/* From the run's seed. */
static inline int random_below(int limit)
{
	return g_random_int_range(0, limit);
}

#define PICK(array) ((array)[random_below(LENGTH(array))])

/* Up to `longest` characters of the alphabet. The caller frees it. */
char *random_string(const char *alphabet, int longest);

void add_cache_tests(TCase *tests);
void add_futex_table_tests(TCase *tests);
void add_options_tests(TCase *tests);
void add_run_queue_tests(TCase *tests);
void add_shared_memory_tests(TCase *tests);
void add_site_tests(TCase *tests);
void add_text_tests(TCase *tests);
void add_timer_tests(TCase *tests);

/* Makes the caller a worker, so that locks check their order. */
void fake_runtime_start(void);
extern bool mapping_fails;
extern GQueue enqueued; /* by thread_enqueue() */

#endif
