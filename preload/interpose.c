#include "preload/interpose.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <threads.h>
#include <unistd.h>

#include "preload/linux/seccomp.h"
#include "preload/linux/signal.h"
#include "preload/mnthread.h"
#include "preload/runtime.h"

void *next_functions[NEXT_FUNCTIONS];
THREAD_LOCAL bool creating_thread;

void *interpose_resolve(enum next_function function)
{
#define AS_NAME(name) #name,
	static const char *const names[] = {INTERPOSED_FUNCTIONS(AS_NAME)};
	const char *name = names[function];

	/* These also exist in a version from before NPTL, which dlsym may prefer. */
	if (function >= NEXT_pthread_cond_init && function <= NEXT_pthread_cond_timedwait) {
		void *next = dlsym(RTLD_NEXT, name);

		if (next != dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
			return next_functions[function] = next;
		return next_functions[function] = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
	}
	return next_functions[function] = dlsym(RTLD_NEXT, name);
}

void interpose_init(void)
{
	/* Not on first use: dlsym is unsafe in a signal handler, and needs much stack. */
	for (int function = 0; function < NEXT_FUNCTIONS; function++)
		interpose_resolve(function);
}

static void begin_creating(void)
{
	if (unlikely(!runtime.hooked) && runtime.obstacle)
		runtime_fall_back();
	creating_thread = true;
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			    void *(*start)(void *), void *argument)
{
	begin_creating();
	int result = NEXT(pthread_create)(thread, attributes, start, argument);

	creating_thread = false;
	return result;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t start, void *argument)
{
	begin_creating();
	int result = NEXT(thrd_create)(thread, start, argument);

	creating_thread = false;
	return result;
}

/* What the program sets up before its first thread, and the kernel would not show us later. */
static void note_early_call(const struct call *call)
{
	if (call->nr == SYS_signalfd || call->nr == SYS_signalfd4)
		signalfd_masks |= *(uint64_t *)call->arg[1];
	else
		seccomp_note_early(call);
}

static COLD long make_early_call(struct call call)
{
	long result = NEXT(syscall)(call.nr, call.arg[0], call.arg[1], call.arg[2], call.arg[3],
				    call.arg[4], call.arg[5]);

	if (result != -1)
		note_early_call(&call);
	return result;
}

/* Named apart from their symbols, so as to take as plain arguments what libc declares variadic. */
EXPORTED long interposed_syscall(long nr, long a, long b, long c, long d, long e,
				 long f) __asm__("syscall");
EXPORTED int interposed_prctl(int option, long b, long c, long d, long e) __asm__("prctl");

long interposed_syscall(long nr, long a, long b, long c, long d, long e, long f)
{
	if (unlikely(!load_relaxed(runtime.active)) &&
	    (nr == SYS_seccomp || nr == SYS_prctl || nr == SYS_signalfd || nr == SYS_signalfd4))
		return make_early_call((struct call){nr, {a, b, c, d, e, f}});
	return NEXT(syscall)(nr, a, b, c, d, e, f);
}

int interposed_prctl(int option, long b, long c, long d, long e)
{
	int result = NEXT(prctl)(option, b, c, d, e);

	if (result != -1 && !runtime.active)
		note_early_call(&(struct call){SYS_prctl, {option, b, c}});
	return result;
}

EXPORTED int signalfd(int fd, const sigset_t *mask, int flags)
{
	int result = NEXT(signalfd)(fd, mask, flags);

	if (result != -1 && !runtime.active)
		note_early_call(&(struct call){SYS_signalfd4, {fd, (long)mask}});
	return result;
}

int mnthread_runtime_active(void)
{
	return runtime.active;
}

static THREAD_LOCAL unsigned pin_depth;
static THREAD_LOCAL uint32_t pinned_in; /* the activation that has heard of it */

long request(enum request what, long first, long second)
{
	int saved = errno;
	long result = NEXT(syscall)(what, first, second);

	result = result == -1 ? -errno : result;
	errno = saved;
	return result;
}

int mnthread_runtime_pin(void)
{
	int error = runtime.active && pinned_in != runtime.activations
			    ? (int)-request(REQUEST_PIN, 0, 0)
			    : 0;

	if (!error) {
		pin_depth++;
		pinned_in = runtime.active ? runtime.activations : 0;
	}
	return error;
}

int mnthread_runtime_unpin(void)
{
	if (!pin_depth)
		return EPERM;
	if (--pin_depth || !runtime.active)
		return 0;
	pinned_in = 0;
	return (int)-request(REQUEST_UNPIN, 0, 0);
}

bool pinned_by_request(void)
{
	return pin_depth;
}
