/* A program bound to the condition variables of before NPTL still works. */
#include "tests/cases/case.h"

__asm__(".symver pthread_cond_init, pthread_cond_init@GLIBC_2.2.5");
__asm__(".symver pthread_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver pthread_cond_signal, pthread_cond_signal@GLIBC_2.2.5");
__asm__(".symver pthread_cond_destroy, pthread_cond_destroy@GLIBC_2.2.5");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static long turn;

static void *take_turns(void *side)
{
	OK(pthread_mutex_lock(&mutex));
	for (int round = 0; round < 100; round++) {
		while (turn != (long)side)
			OK(pthread_cond_wait(&changed, &mutex));
		turn = !turn;
		OK(pthread_cond_signal(&changed));
	}
	OK(pthread_mutex_unlock(&mutex));
	return NULL;
}

int main(void)
{
	OK(pthread_cond_init(&changed, NULL));
	run_all(2, take_turns);
	OK(pthread_cond_destroy(&changed));
}
