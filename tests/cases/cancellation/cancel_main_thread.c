/* The main thread can be cancelled while it waits to join, and then be joined itself. */
#include "tests/cases/case.h"

static pthread_t main_thread;
static int cleaned;
static void cleanup(void *arg)
{
	cleaned = gettid() == getpid();
}
static void *canceller(void *arg)
{
	settle();
	OK(pthread_cancel(main_thread));
	CHECK(join(main_thread) == PTHREAD_CANCELED && cleaned);
	exit(0);
}

int main(void)
{
	main_thread = pthread_self();
	pthread_cleanup_push(cleanup, NULL);
	join(spawn(canceller, 0));
	pthread_cleanup_pop(0);
	return 1;
}
