/* TSYNC gives the other threads all of the caller's filters, not only the new one. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/filter.h"

static sem_t filtered;

static void *body(void *arg)
{
	OK(sem_wait(&filtered));
	return talk_to_echo(NULL);
}

int main(void)
{
	OK(sem_init(&filtered, 0, 0));
	pthread_t thread = spawn(body, 0);
	kill_on((int[]){SUBSTITUTE_CALLS, -1}, 0);
	refuse_call(SYS_getpgid, EXDEV, SECCOMP_FILTER_FLAG_TSYNC);
	OK(sem_post(&filtered));
	join(thread);
}
