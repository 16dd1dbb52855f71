/* A program that sets the GS base before its first thread keeps it.
 * @fallback
 */
#include "tests/cases/case.h"
#include "tests/cases/company/gs_base.h"

int main(void)
{
	use_gs(NULL);
	run_all(4, use_gs);
	keep_checking(check_gs);
}
