#include "x86/user_memory.h"

#include <string.h>

struct fault_entry {
	int32_t access, fixup; /* each relative to its own address */
};

extern const struct fault_entry __start_mn_fault_table[] __attribute__((visibility("hidden")));
extern const struct fault_entry __stop_mn_fault_table[] __attribute__((visibility("hidden")));

/* Below this, words beat the start-up cost of a string instruction. */
enum { SHORT_COPY = 128 };

bool user_copy(void *to, const void *from, size_t size)
{
	int ok = 0;

	if (size <= SHORT_COPY && size % 8 == 0) {
		uint64_t word;

		for (size_t at = 0; at < size; at += 8)
			if (!user_load64((const char *)from + at, &word) ||
			    !user_store64((char *)to + at, word))
				return false;
		return true;
	}
	__asm__ volatile(MAY_FAULT("rep movsb")
			 : [ok] "+r"(ok), "+D"(to), "+S"(from), "+c"(size)
			 :
			 : "memory");
	return ok;
}

long user_copy_string(char *to, const char *from, size_t size)
{
	size_t length = 0;

	for (; length < size - 1; length++) {
		int ok = 0;
		char next;

		__asm__ volatile(MAY_FAULT("movb (%[at]), %[next]")
				 : [ok] "+r"(ok), [next] "=r"(next)
				 : [at] "r"(from + length)
				 : "memory");
		if (!ok)
			return -1;
		if (!next)
			break;
		to[length] = next;
	}
	to[length] = '\0';
	return (long)length;
}

long user_fault_fixup(long pc)
{
	for (const struct fault_entry *e = __start_mn_fault_table; e != __stop_mn_fault_table; e++)
		if ((long)&e->access + e->access == pc)
			return (long)&e->fixup + e->fixup;
	return 0;
}
