/* siglongjmp from a handler abandons a blocked call. The mask is restored, and the abandoned wait
 * neither takes data nor wakes the thread later. */
#include "tests/cases/case.h"
#include <setjmp.h>

enum { N = 12, ROUNDS = 8 };
static __thread sigjmp_buf escape;
static int fds[2], armed[N];
static void handler(int sig)
{
	siglongjmp(escape, 1);
}
static void wait_for_ever(long how)
{
	if (how % 4 == 0)
		get_byte(fds[0]);
	else if (how % 4 == 1)
		poll(&(struct pollfd){fds[0], POLLIN, 0}, 1, -1);
	else if (how % 4 == 2)
		sleep(100);
	else
		pause();
	CHECK(!"the wait ended");
}

static void *body(void *arg)
{
	for (volatile int round = 1; round <= ROUNDS; round++) {
		if (sigsetjmp(escape, 1) == 0) {
			STORE(armed[(long)arg], round);
			wait_for_ever((long)arg + round);
		}

		CHECK(!is_blocked(SIGUSR1));
	}

	STORE(armed[(long)arg], -1);
	int64_t start = now_ms();
	OK(usleep(50000));
	CHECK(now_ms() - start >= 50);
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	OK(pipe(fds));
	on_signal(SIGUSR1, handler, SA_RESTART);
	spawn_all(threads, N, body);
	for (int round = 1; round <= ROUNDS; round++) {
		sleep_ms(5);
		for (int i = 0; i < N; i++) {
			AWAIT(LOAD(armed[i]) == round);
			OK(pthread_kill(threads[i], SIGUSR1));
		}
	}

	for (int i = 0; i < N; i++)
		AWAIT(LOAD(armed[i]) == -1);
	put_byte(fds[1], 'x');
	join_all(threads, N);
	CHECK(get_byte(fds[0]) == 'x');
}
