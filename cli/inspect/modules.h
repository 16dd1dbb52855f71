/* The executable and libraries of another process, through libdw: symbols, lines, unwind tables. */
#ifndef MN_CLI_INSPECT_MODULES_H
#define MN_CLI_INSPECT_MODULES_H

#include <elfutils/libdwfl.h>
#include <stdint.h>

#include "cli/common/problem.h"

/* NULL if the process has gone. */
Dwfl *modules_open(int pid);

/* The address of an object, or 0. Modules with `likely_name` in their path are searched first. */
uintptr_t modules_find_symbol(Dwfl *modules, const char *symbol, const char *likely_name);

/* The program header of this type in the module that holds `address`, moved to where it is loaded.
 */
bool modules_find_segment(Dwfl *modules, uintptr_t address, uint32_t type, GElf_Phdr *segment);

/*
 * Lines that say what code is at `pc`, innermost inlined function first. A return address is looked
 * up one byte back, since the call may be the last instruction of its line or function.
 */
char **modules_describe_code(Dwfl *modules, uintptr_t pc, bool is_return_address);

/* The variable that holds `address`, such as "accounts+0x28", or NULL. */
char *modules_describe_data(Dwfl *modules, uintptr_t address);

#endif
