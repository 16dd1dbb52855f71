/* Under a storm of queued signals, threads that pass bytes and take locks see each signal once and
 * each byte once. */
#include "tests/cases/case.h"

enum { N = 8, SIGNALS = 4000 };
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int streams[N][2], handled;
static long passes;
static void handler(int sig)
{
	ADD(handled, 1);
}
static void *body(void *arg)
{
	long id = (long)arg;
	for (char expected = 0;; expected = (expected + 1) % 100) {
		char byte = get_byte(streams[id][0]);
		CHECK(byte == expected || byte == -1);
		OK(pthread_mutex_lock(&mutex));
		passes++;
		OK(pthread_mutex_unlock(&mutex));
		if (id == N - 1 && byte != -1)
			byte = LOAD(handled) == SIGNALS ? -1 : (byte + 1) % 100;
		put_byte(streams[(id + 1) % N][1], byte);
		if (byte == -1)
			return NULL;
	}
}

int main(void)
{
	pthread_t threads[N];
	on_signal(SIGRTMIN, handler, SA_RESTART);
	for (int i = 0; i < N; i++)
		open_stream(i % 2 ? PIPE : UNIX_SOCKET, streams[i]);
	spawn_all(threads, N, body);
	put_byte(streams[0][1], 0);
	for (int i = 0; i < SIGNALS; i++) {
		OK(i % 3 ? pthread_kill(threads[i % N], SIGRTMIN)
			 : sigqueue(getpid(), SIGRTMIN, (union sigval){0}));
		if (i % 100 == 99)
			AWAIT(LOAD(handled) == i + 1);
	}

	join_all(threads, N);
	CHECK(handled == SIGNALS && passes % N == N - 1);
}
