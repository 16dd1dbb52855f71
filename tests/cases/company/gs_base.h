/* Using the GS base as an emulator does. */
#ifndef CASE_GS_BASE_H
#define CASE_GS_BASE_H

#include "tests/cases/case.h"
#include <asm/prctl.h>

static __thread long gs_cell;

static inline void check_gs(void)
{
	long seen, base;
	__asm__ volatile("mov %%gs:0, %0" : "=r"(seen));
	OK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base));
	CHECK(seen == gettid() && base == (long)&gs_cell);
}

static inline void *use_gs(void *arg)
{
	gs_cell = gettid();
	OK(syscall(SYS_arch_prctl, ARCH_SET_GS, &gs_cell));
	keep_checking(check_gs);
	return NULL;
}

#endif
