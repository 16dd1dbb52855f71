/* C11 threads, which libc starts without going through pthread_create, mix with pthreads. */
#include "tests/cases/case.h"
#include <threads.h>

enum { N = 48 };
static mtx_t mutex;
static cnd_t changed;
static thread_local long me;
static long turn = N - 1;

static int take_turn(void *arg)
{
	me = (long)arg;
	OK(thrd_sleep(&(struct timespec){0, 1000000}, NULL));
	OK(mtx_lock(&mutex));
	while (turn != me)
		OK(cnd_wait(&changed, &mutex));
	turn--;
	OK(cnd_broadcast(&changed));
	OK(mtx_unlock(&mutex));
	thrd_yield();
	return me;
}

static void *as_pthread(void *arg)
{
	return (void *)(long)take_turn(arg);
}

int main(void)
{
	thrd_t c11[N];
	pthread_t posix[N];
	OK(mtx_init(&mutex, mtx_plain) || cnd_init(&changed));
	for (long i = 0; i < N; i += 2) {
		OK(thrd_create(&c11[i], take_turn, (void *)i));
		posix[i] = spawn(as_pthread, i + 1);
	}
	for (long i = 0; i < N; i += 2) {
		int result;
		OK(thrd_join(c11[i], &result));
		CHECK(result == i && join(posix[i]) == (void *)(i + 1));
	}
}
