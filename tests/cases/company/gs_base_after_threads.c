/* Threads that set the GS base while others are running each keep their own.
 * @fallback
 */
#include "tests/cases/case.h"
#include "tests/cases/company/gs_base.h"

int main(void)
{
	struct crowd *crowd = start_crowd(NULL);
	run_all(4, use_gs);
	stop_crowd(crowd);
}
