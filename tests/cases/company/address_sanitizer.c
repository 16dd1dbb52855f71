/* A program built with AddressSanitizer runs natively. Left alone, the sanitizer would refuse to
 * start behind any preloaded library.
 * @flags -fsanitize=address
 * @env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0
 * @fallback
 */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "preload/mnthread.h"

int main(void)
{
	run_echoes();
	CHECK(!mnthread_active());
}
