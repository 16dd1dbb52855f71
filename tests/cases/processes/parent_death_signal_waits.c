/* PR_SET_PDEATHSIG fires when the kernel thread that forked the child ends. It must not fire
 * while the forking thread lives, however long that thread idles. */
#include "tests/cases/case.h"

enum { N = 16 };

static void *body(void *arg)
{
	int gate[2], ready[2];
	OK(pipe(gate) || pipe(ready));
	sleep_ms((long)arg);
	pid_t child = checked_fork();
	if (child == 0) {
		OK(prctl(PR_SET_PDEATHSIG, SIGKILL));
		put_byte(ready[1], 'x');
		_exit(get_byte(gate[0]));
	}
	get_byte(ready[0]);
	if ((long)arg % 2)
		sleep_ms(1200);
	put_byte(gate[1], 0);
	OK(reap(child));
	return NULL;
}

int main(void)
{
	run_all(N, body);
}
