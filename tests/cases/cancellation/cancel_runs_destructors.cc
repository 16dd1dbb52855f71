// Cancellation unwinds from inside a blocked call through every C++ frame. While it is disabled,
// a request neither interrupts the call nor gets lost.
#include "tests/cases/case.h"
#include <cxxabi.h>

enum { N = 24 };
static int gate[2], idle[2], destroyed, rethrown, passed;

struct Counted {
	~Counted()
	{
		ADD(destroyed, 1);
	}
};

static void __attribute__((noinline)) block(long how)
{
	Counted inner;
	if (how % 2)
		get_byte(idle[0]);
	else
		sleep(100);
}

static void *body(void *arg)
{
	Counted outer;
	if ((long)arg < N / 2) {
		OK(pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr));
		get_byte(gate[0]);
		ADD(passed, 1);
		OK(pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, nullptr));
	}
	try {
		block((long)arg);
	} catch (abi::__forced_unwind &) {
		ADD(rethrown, 1);
		throw;
	}
	return nullptr;
}

int main()
{
	pthread_t threads[N];
	OK(pipe(gate) || pipe(idle));
	spawn_all(threads, N, body);
	settle();
	for (pthread_t thread : threads)
		OK(pthread_cancel(thread));
	settle();
	for (int i = 0; i < N / 2; i++)
		put_byte(gate[1], 'x');
	for (pthread_t thread : threads)
		CHECK(join(thread) == PTHREAD_CANCELED);
	CHECK(passed == N / 2 && rethrown == N && destroyed == 2 * N);
}
