/* A timed wait right after a fork, if it ends early, leaves no time-out behind for the next wait.
 */
#include "tests/cases/case.h"

static sem_t first, second;

static void *forker(void *arg)
{
	pid_t child = checked_fork();
	if (child == 0)
		_exit(0);
	struct timespec soon = after_ms(CLOCK_REALTIME, 150);
	CHECK(sem_timedwait(&first, &soon) == 0 || errno == ETIMEDOUT);
	OK(sem_wait(&second));
	OK(reap(child));
	return NULL;
}

int main(void)
{
	OK(sem_init(&first, 0, 0) || sem_init(&second, 0, 0));
	pthread_t thread = spawn(forker, 0);
	sleep_ms(50);
	OK(sem_post(&first));
	sleep_ms(200);
	OK(sem_post(&second));
	join(thread);
}
