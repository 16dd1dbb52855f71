/* Once descriptor 2 has become a data file, the library writes nothing to it.
 * @preloaded-only
 * @env MNTHREAD_STRICT=0
 */
#include "tests/cases/case.h"
#include "tests/cases/company/gs_base.h"

int main(void)
{
	int saved = dup(2), data = memfd_create("data", 0);
	CHECK(dup2(data, 2) == 2);
	use_gs(NULL);
	run_all(2, use_gs);
	CHECK(dup2(saved, 2) == 2 && lseek(data, 0, SEEK_END) == 0);
}
