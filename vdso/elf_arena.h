/* Memory for libelf at a time when malloc() must not be called. */
#ifndef MN_VDSO_ELF_ARENA_H
#define MN_VDSO_ELF_ARENA_H

#include <stddef.h>

/* Until it is closed, the library's allocations come from here. For one thread only. */
void elf_arena_open(void *memory, size_t size);
void elf_arena_close(void);

#endif
