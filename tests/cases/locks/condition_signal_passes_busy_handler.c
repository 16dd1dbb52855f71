/* A signal wakes a sleeping waiter rather than an older one that is held up in a handler. */
#include "tests/cases/case.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int waiting, tickets, in_handler, gate[2];

static void hold_up(int number)
{
	(void)number;
	STORE(in_handler, 1);
	get_byte(gate[0]);
}

static void *take_ticket(void *unused)
{
	OK(pthread_mutex_lock(&mutex));
	ADD(waiting, 1);
	while (!tickets)
		OK(pthread_cond_wait(&cond, &mutex));
	tickets--;
	OK(pthread_mutex_unlock(&mutex));
	return unused;
}

static void issue_ticket(void)
{
	OK(pthread_mutex_lock(&mutex));
	tickets++;
	OK(pthread_cond_signal(&cond));
	OK(pthread_mutex_unlock(&mutex));
}

int main(void)
{
	OK(pipe(gate));
	on_signal(SIGUSR1, hold_up, 0);
	pthread_t older = spawn(take_ticket, 0);
	AWAIT(LOAD(waiting) == 1);
	settle();
	OK(pthread_kill(older, SIGUSR1));
	AWAIT(LOAD(in_handler));
	pthread_t younger = spawn(take_ticket, 0);
	AWAIT(LOAD(waiting) == 2);
	settle();

	issue_ticket();
	join(younger);
	put_byte(gate[1], 0);
	issue_ticket();
	join(older);
}
