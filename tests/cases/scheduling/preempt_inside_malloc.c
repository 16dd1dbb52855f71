/* The heap stays intact when threads are preempted inside malloc and free, while they contend
 * for two arenas and free each other's blocks. */
#include "tests/cases/case.h"
#include <malloc.h>

enum { N = 32, SLOTS = 256 };
static size_t *slots[SLOTS];
static int stop;

static void *body(void *arg)
{
	unsigned seed = (long)arg;
	for (int round = 0; round < 500 || !LOAD(stop); round++) {
		size_t words = 2 + rand_r(&seed) % (round % 256 ? 300 : 40000);
		size_t *block = malloc(words * sizeof *block);
		CHECK(block);
		block[0] = words;
		block[words - 1] = ~words;
		block = __atomic_exchange_n(&slots[rand_r(&seed) % SLOTS], block, __ATOMIC_ACQ_REL);
		CHECK(!block || block[block[0] - 1] == ~block[0]);
		free(block);
	}
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	mallopt(M_ARENA_MAX, 2);
	spawn_all(threads, N, body);
	sleep_ms(300);
	STORE(stop, 1);
	join_all(threads, N);
}
