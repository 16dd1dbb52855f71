/*
 * Access to the program's memory, where a bad pointer must give EFAULT rather than a crash.
 *
 * Each access records its address in a table; the fault handler looks it up and resumes at the
 * failure label. A good pointer costs nothing.
 */
#ifndef MN_X86_USER_MEMORY_H
#define MN_X86_USER_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The instruction at label 1 may fault; execution then continues at label 2 with %[ok] still 0. */
#define MAY_FAULT(instruction) \
	"1: " instruction "\n mov $1, %[ok]\n2:\n" \
	".pushsection mn_fault_table, \"a\"\n.balign 4\n.long 1b - ., 2b - .\n.popsection"

static inline bool user_load32(const void *address, uint32_t *value)
{
	int ok = 0;

	__asm__ volatile(MAY_FAULT("movl (%[at]), %[value]")
			 : [ok] "+r"(ok), [value] "=r"(*value)
			 : [at] "r"(address)
			 : "memory");
	return ok;
}

static inline bool user_load64(const void *address, uint64_t *value)
{
	int ok = 0;

	__asm__ volatile(MAY_FAULT("movq (%[at]), %[value]")
			 : [ok] "+r"(ok), [value] "=r"(*value)
			 : [at] "r"(address)
			 : "memory");
	return ok;
}

static inline bool user_store32(void *address, uint32_t value)
{
	int ok = 0;

	__asm__ volatile(MAY_FAULT("movl %[value], (%[at])")
			 : [ok] "+r"(ok)
			 : [at] "r"(address), [value] "r"(value)
			 : "memory");
	return ok;
}

static inline bool user_store64(void *address, uint64_t value)
{
	int ok = 0;

	__asm__ volatile(MAY_FAULT("movq %[value], (%[at])")
			 : [ok] "+r"(ok)
			 : [at] "r"(address), [value] "r"(value)
			 : "memory");
	return ok;
}

/* Compare-and-swap. *seen goes in as the expected value and comes out as the one found. */
static inline bool user_cas32(void *address, uint32_t *seen, uint32_t value)
{
	int ok = 0;

	__asm__ volatile(MAY_FAULT("lock cmpxchgl %[value], (%[at])")
			 : [ok] "+r"(ok), "+a"(*seen)
			 : [at] "r"(address), [value] "r"(value)
			 : "memory", "cc");
	return ok;
}

/* Either side may be the program's. */
bool user_copy(void *to, const void *from, size_t size);
/* Copies at most size - 1 characters and a terminator. Returns their number, or -1 on a fault. */
long user_copy_string(char *to, const char *from, size_t size);
/* Where to resume after a fault at `pc`, or 0 if that is no access of ours. */
long user_fault_fixup(long pc);

#pragma GCC visibility pop
#endif
