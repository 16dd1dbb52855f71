/* PR_SET_NO_NEW_PRIVS binds its thread and that thread's children, and nobody else. */
#include "tests/cases/case.h"

static int is_set(void)
{
	return prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0);
}
static void bound(void)
{
	CHECK(is_set() == 1);
}
static void unbound(void)
{
	CHECK(is_set() == 0);
}
static void *body(void *is_heir)
{
	if (!is_heir) {
		OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
		join(spawn(body, 1));
	}

	keep_checking(bound);
	return NULL;
}

int main(void)
{
	if (is_set())
		SKIP("no_new_privs is inherited");
	struct crowd *crowd = start_crowd(unbound);
	join(spawn(body, 0));
	keep_checking(unbound);
	stop_crowd(crowd);
}
