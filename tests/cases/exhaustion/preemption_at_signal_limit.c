/* With no room to queue any signal, spinning threads still take turns. */
#include "tests/cases/case.h"

enum { N = 12 };
static int arrived;

static void *body(void *arg)
{
	ADD(arrived, 1);
	while (LOAD(arrived) < N) {
	}
	return NULL;
}

int main(void)
{
	set_limit(RLIMIT_SIGPENDING, 0);
	run_all(N, body);
	CHECK(arrived == N);
}
