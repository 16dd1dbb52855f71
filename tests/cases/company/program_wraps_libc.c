/* A program that wraps libc as a sanitizer linked into it does runs natively, and no wrapper is
 * called before the program's constructors have made it usable.
 * @flags -rdynamic
 * @fallback
 */
#include "tests/cases/case.h"
#include "preload/mnthread.h"

#include <dlfcn.h>
#include <link.h>

static int initialised;

__attribute__((constructor)) static void initialise(void)
{
	initialised = 1;
}

#define WRAP(type, name, parameters, arguments) \
	type name parameters \
	{ \
		CHECK(initialised); \
		__typeof__(name) *next = dlsym(RTLD_NEXT, #name); \
		return next arguments; /* NOLINT(bugprone-macro-parentheses) */ \
	}

typedef int visit_fn(struct dl_phdr_info *, size_t, void *);

/* clang-format off */
WRAP(int, dl_iterate_phdr, (visit_fn *visit, void *data), (visit, data))
WRAP(void *, memmem, (const void *a, size_t n, const void *b, size_t m), (a, n, b, m))
WRAP(char *, strerror, (int error), (error))
WRAP(int, pthread_join, (pthread_t thread, void **result), (thread, result))
/* clang-format on */

static void *identity(void *argument)
{
	return argument;
}

int main(void)
{
	CHECK(join(spawn(identity, 7)) == (void *)7 && !mnthread_active());
}
