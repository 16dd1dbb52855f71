/* Signals reach a waiter from callers that no preloaded symbol can catch: libc itself, a library
 * that binds to libc first, a thread with its own GS base, and a second copy of libc.
 * @library
 * @fallback
 */
#include "tests/cases/case.h"

#ifdef LIBRARY
int notify(pthread_cond_t *cond, int all)
{
	return all ? pthread_cond_broadcast(cond) : pthread_cond_signal(cond);
}
#else
#include <asm/prctl.h>
#include <dlfcn.h>
#include <threads.h>

typedef int notify_fn(pthread_cond_t *cond, int all);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int waiting, ready;
static char *library;

static void *wait_until_ready(void *unused)
{
	OK(pthread_mutex_lock(&mutex));
	STORE(waiting, 1);
	while (!ready)
		OK(pthread_cond_wait(&cond, &mutex));
	OK(pthread_mutex_unlock(&mutex));
	return unused;
}

static int from_c11(pthread_cond_t *variable, int all)
{
	return all ? cnd_broadcast((cnd_t *)variable) : cnd_signal((cnd_t *)variable);
}

static int from_deep_library(pthread_cond_t *variable, int all)
{
	void *handle = dlopen(library, RTLD_NOW | RTLD_DEEPBIND);
	CHECK(handle);
	return ((notify_fn *)dlsym(handle, "notify"))(variable, all);
}

static void *signal_with_own_gs(void *all)
{
	OK(syscall(SYS_arch_prctl, ARCH_SET_GS, &cond));
	OK(all ? pthread_cond_broadcast(&cond) : pthread_cond_signal(&cond));
	return NULL;
}

static int from_thread_with_own_gs(pthread_cond_t *variable, int all)
{
	(void)variable;
	return join(spawn(signal_with_own_gs, all)) != NULL;
}

static int from_second_libc(pthread_cond_t *variable, int all)
{
	void *handle = dlmopen(LM_ID_NEWLM, library, RTLD_NOW);
	CHECK(handle);
	settle();
	return ((notify_fn *)dlsym(handle, "notify"))(variable, all);
}

int main(int argc, char **argv)
{
	notify_fn *ways[] = {from_c11, from_deep_library, from_thread_with_own_gs,
			     from_second_libc};
	CHECK(argc > 0 && asprintf(&library, "%s.so", argv[0]) > 0);
	for (size_t i = 0; i < 2 * sizeof ways / sizeof *ways; i++) {
		waiting = ready = 0;
		pthread_t waiter = spawn(wait_until_ready, 0);
		AWAIT(LOAD(waiting));
		OK(pthread_mutex_lock(&mutex));
		ready = 1;
		OK(ways[i / 2](&cond, i % 2));
		OK(pthread_mutex_unlock(&mutex));
		join(waiter);
	}
	return 0;
}
#endif
