/* A scheduling policy set on one thread by another shows on that thread and on the threads that it
 * creates, and nowhere else. */
#include "tests/cases/case.h"

static int fds[2];
static pid_t target;
static void is_normal(void)
{
	CHECK(sched_getscheduler(0) == SCHED_OTHER);
}
static void is_batch(void)
{
	CHECK(sched_getscheduler(0) == SCHED_BATCH);
}
static void *heir(void *arg)
{
	keep_checking(is_batch);
	return NULL;
}

static void *body(void *arg)
{
	STORE(target, gettid());
	get_byte(fds[0]);
	keep_checking(is_batch);
	return join(spawn(heir, 0));
}

int main(void)
{
	struct sched_param param = {0};
	struct timespec slice;
	if (sched_getscheduler(0) != SCHED_OTHER)
		SKIP("needs the default scheduling policy");
	OK(pipe(fds));
	struct crowd *crowd = start_crowd(is_normal);
	pthread_t thread = spawn(body, 0);
	AWAIT(LOAD(target));
	OK(sched_setscheduler(target, SCHED_BATCH, &param));
	CHECK(sched_getscheduler(target) == SCHED_BATCH);
	OK(sched_getparam(target, &param) || sched_rr_get_interval(target, &slice));
	FAILS(sched_setscheduler(target, SCHED_OTHER, &(struct sched_param){5}), EINVAL);
	put_byte(fds[1], 'x');
	join(thread);
	AWAIT(sched_getscheduler(target) == -1 && errno == ESRCH);
	stop_crowd(crowd);
}
