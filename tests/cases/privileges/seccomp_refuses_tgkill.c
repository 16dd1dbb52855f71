/* A thread whose filter refuses tgkill can still change the affinity of an idle main thread, which
 * then wakes as usual. */
#include "tests/cases/case.h"
#include "tests/cases/filter.h"

static sem_t moved;
static cpu_set_t one;

static void *move_main(void *arg)
{
	refuse_call(SYS_tgkill, EPERM, 0);
	sleep_ms(400);
	OK(sched_setaffinity(getpid(), sizeof one, &one));
	OK(sem_post(&moved));
	return NULL;
}

int main(void)
{
	cpu_set_t now;
	CPU_SET(sched_getcpu(), &one);
	OK(sem_init(&moved, 0, 0));
	pthread_t mover = spawn(move_main, 0);
	OK(sem_wait(&moved) || sched_getaffinity(0, sizeof now, &now));
	CHECK(CPU_EQUAL(&now, &one));
	join(mover);
}
