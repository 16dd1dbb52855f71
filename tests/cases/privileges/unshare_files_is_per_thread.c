/* After unshare(CLONE_FILES) one number names different files in different threads, and each
 * thread waits on its own. */
#include "tests/cases/case.h"

enum { NUMBER = 100 };
static int shared[2], own[2], ready;

static void *body(void *unshares)
{
	if (unshares) {
		if (unshare(CLONE_FILES) != 0)
			SKIP("unshare is not allowed");
		CHECK(dup2(own[0], NUMBER) == NUMBER);
	}

	ADD(ready, 1);
	CHECK(get_byte(NUMBER) == (unshares ? 'o' : 's'));
	return NULL;
}

int main(void)
{
	pthread_t threads[2];
	open_stream(UNIX_SOCKET, shared);
	open_stream(PIPE, own);
	CHECK(dup2(shared[0], NUMBER) == NUMBER);
	spawn_all(threads, 2, body);
	AWAIT(LOAD(ready) == 2);
	settle();
	put_byte(own[1], 'o');
	join(threads[1]);
	put_byte(shared[1], 's');
	join(threads[0]);
}
