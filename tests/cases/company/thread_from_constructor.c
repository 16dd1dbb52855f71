/* A library's constructor may start and join threads while the loader's lock is held.
 * @library
 */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include <dlfcn.h>

#ifdef LIBRARY
int constructed;
static __attribute__((constructor)) void construct(void)
{
	run_echoes();
	constructed = 1;
}

#else
int main(int argc, char **argv)
{
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s.so", argv[0]);
	void *library = dlopen(path, RTLD_NOW);
	CHECK(library && *(int *)dlsym(library, "constructed"));
	run_echoes();
}

#endif
