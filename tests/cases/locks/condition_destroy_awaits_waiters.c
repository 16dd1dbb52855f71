/* pthread_cond_destroy returns only once no waiter needs the variable, so it can then be freed:
 * also if a waiter is timing out, or has been signalled but is cancelled before it returns. */
#include "tests/cases/case.h"

enum { PAGE = 4096 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t *cond;
static int waiting, in_handler;
static struct timespec until;

static void unlock(void *unused)
{
	(void)unused;
	OK(pthread_mutex_unlock(&mutex));
}

static void *wait_once(void *unused)
{
	OK(pthread_mutex_lock(&mutex));
	STORE(waiting, 1);
	pthread_cleanup_push(unlock, NULL);
	pthread_cond_timedwait(cond, &mutex, &until);
	pthread_cleanup_pop(1);
	return unused;
}

static pthread_t start_waiter(long ms)
{
	cond = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	OK(pthread_cond_init(cond, NULL));
	until = after_ms(CLOCK_REALTIME, ms);
	pthread_t thread = spawn(wait_once, 0);
	AWAIT(LOAD(waiting));
	OK(pthread_mutex_lock(&mutex) || pthread_mutex_unlock(&mutex));
	sleep_ms(10);
	return thread;
}

static void dispose(pthread_t waiter)
{
	OK(pthread_cond_destroy(cond) || mprotect(cond, PAGE, PROT_NONE));
	join(waiter);
}

static void cancelled_then_signalled(void)
{
	pthread_t waiter = start_waiter(60000);
	OK(pthread_cancel(waiter) || pthread_cond_broadcast(cond));
	dispose(waiter);
}

static void linger_and_exit(int sig)
{
	(void)sig;
	STORE(in_handler, 1);
	sleep_ms(50);
	pthread_exit(NULL);
}

static void signalled_in_handler(void)
{
	pthread_t waiter = start_waiter(60000);
	on_signal(SIGUSR1, linger_and_exit, 0);
	OK(pthread_kill(waiter, SIGUSR1));
	AWAIT(LOAD(in_handler));
	OK(pthread_cond_signal(cond));
	dispose(waiter);
}

static void timing_out(void)
{
	pthread_t waiter = start_waiter(50);
	OK(pthread_cond_destroy(cond));
	CHECK(clock_ns(CLOCK_REALTIME) >= until.tv_sec * 1000000000LL + until.tv_nsec);
	join(waiter);
}

int main(void)
{
	OK(in_child(cancelled_then_signalled));
	OK(in_child(signalled_in_handler));
	OK(in_child(timing_out));
	return 0;
}
