/* tcmalloc, whose locks make their own futex calls, works preloaded before or after the library. */
#include "tests/cases/case.h"
#include "tests/cases/relaunch.h"
#include <dlfcn.h>

#define TCMALLOC "libtcmalloc_minimal.so.4"
enum { SLOTS = 256 };
static size_t *slots[SLOTS];

static void *churn(void *arg)
{
	unsigned seed = (long)arg;
	for (int i = 0; i < 5000; i++) {
		size_t words = 2 + rand_r(&seed) % (i % 50 ? 100 : 50000),
		       *block = malloc(words * sizeof *block);
		block[0] = block[words - 1] = words;
		block = __atomic_exchange_n(&slots[rand_r(&seed) % SLOTS], block, __ATOMIC_SEQ_CST);
		CHECK(!block || block[block[0] - 1] == block[0]);
		free(block);
	}

	return NULL;
}

int main(int argc, char **argv)
{
	if (argc == 2) {
		if (!dlsym(RTLD_DEFAULT, "tc_malloc"))
			return 77;
		run_all(32, churn);
		return 0;
	}

	const char *ours = getenv("LD_PRELOAD");
	for (int first = 0; first < 2; first++) {
		char setting[PATH_MAX];
		snprintf(setting, sizeof setting,
			 first ? "LD_PRELOAD=" TCMALLOC " %s" : "LD_PRELOAD=%s " TCMALLOC,
			 ours ? ours : "");
		struct outcome outcome = run_self(NULL, (char *[]){setting, NULL});
		if (outcome.status == 77)
			SKIP("needs " TCMALLOC);
		CHECK(outcome.status == 0 && outcome.lines == 0);
	}
}
