/* Each thread has its own name, inherited from its creator. Another thread can read and change
 * it, which libc does through /proc/self/task/TID/comm. */
#include "tests/cases/case.h"

enum { N = 32 };
static pthread_barrier_t barrier;

static const char *name_for(const char *prefix, long id)
{
	static __thread char name[16];
	snprintf(name, sizeof name, "%s-%d", prefix, (char)id);
	return name;
}

static void *body(void *arg)
{
	char name[16];
	OK(prctl(PR_GET_NAME, name) || strcmp(name, "creator"));
	OK(pthread_setname_np(pthread_self(), name_for("own", (long)arg)));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	OK(prctl(PR_GET_NAME, name) || strcmp(name, name_for("given", (long)arg)));
	return NULL;
}

int main(void)
{
	pthread_t threads[N];
	char name[16];
	OK(pthread_barrier_init(&barrier, NULL, N + 1));
	OK(pthread_setname_np(pthread_self(), "creator"));
	spawn_all(threads, N, body);
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < N; i++) {
		OK(pthread_getname_np(threads[i], name, sizeof name) ||
		   strcmp(name, name_for("own", i)));
		OK(pthread_setname_np(threads[i], name_for("given", i)));
	}
	pthread_barrier_wait(&barrier);
	join_all(threads, N);
	OK(prctl(PR_GET_NAME, name) || strcmp(name, "creator"));
}
