/* A thread's rights to a protection key are inherited from its creator and then stay its own. */
#include "tests/cases/case.h"

static int key;
static __thread int rights;
static void has_own_rights(void)
{
	CHECK(pkey_get(key) == rights);
}
static void *body(void *arg)
{
	CHECK(pkey_get(key) == PKEY_DISABLE_WRITE);
	OK(pkey_set(key, rights = (long)arg % 3));
	keep_checking(has_own_rights);
	burn_ms(30);
	has_own_rights();
	return NULL;
}

int main(void)
{
	struct crowd *crowd = start_crowd(NULL);
	if ((key = pkey_alloc(0, PKEY_DISABLE_WRITE)) < 0)
		SKIP("needs protection keys");
	run_all(12, body);
	CHECK(pkey_get(key) == PKEY_DISABLE_WRITE);
	stop_crowd(crowd);
}
