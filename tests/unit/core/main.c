/* Runs the property tests from a random seed, or from $SEED. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/core/units.h"

#define TIME_LIMIT_SECONDS 30

static guint64 seed;

static void before_each_test(void)
{
	g_random_set_seed(seed);
	fake_runtime_start();
}

char *random_string(const char *alphabet, int longest)
{
	char *string = g_strnfill(random_below(longest + 1), ' ');

	for (char *at = string; *at; at++)
		*at = alphabet[random_below((int)strlen(alphabet))];
	return string;
}

int main(void)
{
	const char *chosen = getenv("SEED");

	seed = g_random_int();
	if (chosen && !g_ascii_string_to_unsigned(chosen, 10, 0, UINT32_MAX, &seed, NULL)) {
		fprintf(stderr, "SEED must be a number up to %u\n", UINT32_MAX);
		return 2;
	}
	TCase *tests = tcase_create("core");
	Suite *suite = suite_create("core");
	SRunner *runner = srunner_create(suite);

	tcase_add_checked_fixture(tests, before_each_test, NULL);
	tcase_set_timeout(tests, TIME_LIMIT_SECONDS);
	add_cache_tests(tests);
	add_futex_table_tests(tests);
	add_options_tests(tests);
	add_run_queue_tests(tests);
	add_shared_memory_tests(tests);
	add_site_tests(tests);
	add_text_tests(tests);
	add_timer_tests(tests);
	suite_add_tcase(suite, tests);
	printf("To repeat this run, set SEED=%lu\n", seed);
	fflush(stdout);
	srunner_run_all(runner, CK_ENV);
	bool passed = srunner_ntests_failed(runner) == 0;

	srunner_free(runner);
	return !passed;
}
