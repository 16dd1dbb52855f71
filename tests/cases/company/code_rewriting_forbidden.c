/* Under PR_SET_MDWE a program runs natively, and under MNTHREAD_STRICT not at all. One line names
 * the setting.
 * @preloaded-only
 */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/relaunch.h"
#include "preload/mnthread.h"

enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };

static void forbid(void)
{
	if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
		_exit(77);
}

int main(int argc, char **argv)
{
	if (argc == 2) {
		run_echoes();
		return mnthread_active();
	}

	struct outcome outcome = run_self(forbid, (char *[]){"MNTHREAD_STRICT", NULL});
	if (outcome.status == 77)
		SKIP("needs PR_SET_MDWE (Linux 6.3)");
	CHECK(outcome.status == 0 && outcome.lines == 1 && strstr(outcome.errors, "MDWE"));
	outcome = run_self(forbid, (char *[]){"MNTHREAD_STRICT=1", NULL});
	CHECK(outcome.status > 0 && outcome.lines == 1 && strstr(outcome.errors, "MDWE"));
}
