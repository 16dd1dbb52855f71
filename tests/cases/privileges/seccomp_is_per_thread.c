/* A filter binds the thread that installs it and its later threads, and nobody else. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static void allowed(void)
{
	CHECK(syscall(SYS_getpgid, 0) >= 0);
}
static void refused(void)
{
	FAILS(syscall(SYS_getpgid, 0), EXDEV);
}
static void *body(void *is_heir)
{
	if (!is_heir) {
		refuse_call(SYS_getpgid, EXDEV, 0);
		join(spawn(body, 1));
	}

	keep_checking(refused);
	return NULL;
}

int main(void)
{
	struct crowd *crowd = start_crowd(allowed);
	join(spawn(body, 0));
	keep_checking(allowed);
	stop_crowd(crowd);
}
