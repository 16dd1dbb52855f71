/* MXCSR and the x87 control word are inherited from the creator and then stay with the thread. A
 * handler starts with the defaults, and its changes end with it. */
#include "tests/cases/case.h"
#include <fenv.h>
#include <xmmintrin.h>

static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
static __thread int mode;
/* fegetround reads the x87 control word; MXCSR has the same two bits three places higher. */
static void expect(int wanted)
{
	CHECK(fegetround() == wanted && (int)_MM_GET_ROUNDING_MODE() == wanted << 3);
}
static void has_own_mode(void)
{
	expect(mode);
}
static void handler(int sig)
{
	expect(FE_TONEAREST);
	OK(fesetround(FE_DOWNWARD));
}

static void *body(void *arg)
{
	expect(FE_UPWARD);
	OK(fesetround(mode = modes[(long)arg % 4]));
	keep_checking(has_own_mode);
	burn_ms(30);
	OK(raise(SIGUSR1));
	has_own_mode();
	return NULL;
}

int main(void)
{
	on_signal(SIGUSR1, handler, 0);
	OK(fesetround(FE_UPWARD));
	run_all(12, body);
	expect(FE_UPWARD);
}
