// Key and thread_local destructors run on the exiting thread, may block, and finish before
// pthread_join returns. A key that is set again by its destructor is destroyed again.
#include "tests/cases/case.h"

enum { N = 64 };
static pthread_key_t key;
static int object_runs[N], key_runs[N];
static pid_t tids[N];

struct Local {
	long id = -1;
	~Local()
	{
		sleep_ms(2);
		CHECK(gettid() == tids[id]);
		object_runs[id]++;
	}
};
static thread_local Local local;

static void destroy(void *value)
{
	long id = (int *)value - key_runs;
	sleep_ms(2);
	CHECK(gettid() == tids[id]);
	if (++key_runs[id] == 1)
		OK(pthread_setspecific(key, value));
}

static void *body(void *arg)
{
	long id = local.id = (long)arg;
	tids[id] = gettid();
	OK(pthread_setspecific(key, &key_runs[id]));
	sleep_ms(5);
	CHECK(pthread_getspecific(key) == &key_runs[id]);
	if (id % 2)
		pthread_exit(nullptr);
	return nullptr;
}

int main()
{
	pthread_t threads[N];
	OK(pthread_key_create(&key, destroy));
	spawn_all(threads, N, body);
	for (int i = 0; i < N; i++) {
		join(threads[i]);
		CHECK(object_runs[i] == 1 && key_runs[i] == 2);
	}
}
