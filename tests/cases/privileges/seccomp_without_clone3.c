/* Under an inherited filter that answers ENOSYS to clone3, as containers' do, threads work. */
#include "tests/cases/case.h"
#include "tests/cases/echo.h"
#include "tests/cases/filter.h"
#include "tests/cases/relaunch.h"

int main(int argc, char **argv)
{
	if (argc == 1) {
		refuse_call(SYS_clone3, ENOSYS, 0);
		exec_self((char *[]){NULL});
	}

	run_echoes();
	OK(in_child(run_echoes));
}
