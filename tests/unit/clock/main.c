/* Runs the units of the clocks. */
#include "tests/unit/clock/units.h"

#define TIME_LIMIT_SECONDS 30

int main(void)
{
	Suite *suite = suite_create("clock");
	TCase *tests = tcase_create("clock");

	add_symbols_tests(tests);
	add_vdso_tests(tests);
	add_ticks_tests(tests);
	add_instant_tests(tests);
	add_coarse_tests(tests);
	tcase_set_timeout(tests, TIME_LIMIT_SECONDS);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed != 0;
}
