/*
 * What happens at load, in every process that inherits the preload: as little as can be. This runs
 * before any other constructor, libc's included, and must not call malloc.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "core/text.h"
#include "preload/clocks.h"
#include "preload/interpose.h"
#include "preload/message.h"
#include "preload/options.h"
#include "preload/report/report.h"
#include "preload/rewrite.h"
#include "preload/runtime.h"

enum { HWCAP2_FSGSBASE_BIT = 2 };

#define WEAK_FUNCTION(name) extern void name(void) __attribute__((weak, visibility("default")))
WEAK_FUNCTION(__asan_init);
WEAK_FUNCTION(__tsan_init);
WEAK_FUNCTION(__msan_init);
WEAK_FUNCTION(__lsan_init);
WEAK_FUNCTION(_cgo_topofstack);

/* AddressSanitizer refuses to start behind another preload unless told that it is harmless. */
EXPORTED const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}

static char **find_setting(char **environment, const char *prefix)
{
	while (*environment && !text_after(*environment, prefix))
		environment++;
	return *environment ? environment : NULL;
}

/* One that gcc has linked into the executable exports nothing but its wrappers, such as these. */
static bool uses_sanitizer(void)
{
	return __asan_init || __tsan_init || __msan_init || __lsan_init ||
	       ((void *)strerror != dlsym(RTLD_NEXT, "strerror") &&
		(void *)pthread_join != dlsym(RTLD_NEXT, "pthread_join"));
}

static const char *find_obstacle(char **environment)
{
	char **preloads = find_setting(environment, "LD_PRELOAD=");

	if (options.disable)
		return "MNTHREAD_DISABLE is set";
	if (uses_sanitizer())
		return "the program uses a sanitizer";
	if (_cgo_topofstack)
		return "the program uses the Go runtime, which schedules its own threads";
	if (preloads && text_find(*preloads, "/vgpreload_"))
		return "the program runs under valgrind";
	if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE_BIT))
		return "the CPU or kernel does not offer the FSGSBASE instructions";
	return rewrite_clone_sites();
}

__attribute__((constructor)) static void load(int argc, char **argv, char **environment)
{
	(void)argc;
	(void)argv;
	if (!environ)
		environ = environment; /* as libc is about to */
	message_init();
	if (!getauxval(AT_SECURE))
		options_parse(&options, environment, message);
	if (options.native_children && find_setting(environment, "MNTHREAD_CHILDREN="))
		*find_setting(environment, "MNTHREAD_CHILDREN=") = "MNTHREAD_DISABLE=1";
	clocks_init(options.coarse_clock);
	interpose_init();
	report_init();
	runtime.obstacle = find_obstacle(environment);
	runtime.hooked = !runtime.obstacle;
}
