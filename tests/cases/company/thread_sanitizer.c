/* A program built with ThreadSanitizer runs natively.
 * @flags -fsanitize=thread
 * @fallback
 */
#include "tests/cases/case.h"
#include "preload/mnthread.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int total;

static void *add(void *arg)
{
	OK(pthread_mutex_lock(&mutex));
	total++;
	OK(pthread_mutex_unlock(&mutex));
	return NULL;
}

int main(void)
{
	run_all(4, add);
	CHECK(total == 4 && !mnthread_active());
}
