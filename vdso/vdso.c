/* Finds the vDSO through the auxiliary vector, and its functions by name and version. */
#include "vdso/vdso.h"

#include <sys/auxv.h>

#include "vdso/elf_arena.h"
#include "vdso/symbols.h"

/* libelf takes about 200 bytes for each section, and the image has about twenty. */
#define ARENA_SIZE 16384

enum { GETTIME, GETRES, GETTIMEOFDAY, TIME, FUNCTION_COUNT };

struct vdso vdso;

void vdso_init(void)
{
	static const char *const names[FUNCTION_COUNT] = {
		[GETTIME] = "__vdso_clock_gettime",
		[GETRES] = "__vdso_clock_getres",
		[GETTIMEOFDAY] = "__vdso_gettimeofday",
		[TIME] = "__vdso_time",
	};
	const void *image = (const void *)getauxval(AT_SYSINFO_EHDR);
	const void *found[FUNCTION_COUNT];
	char arena[ARENA_SIZE];

	if (!image)
		return;
	elf_arena_open(arena, sizeof arena);
	symbols_find(image, symbols_image_size(image), "LINUX_2.6", names, FUNCTION_COUNT, found);
	elf_arena_close();

	vdso.image = image;
	vdso.clock_gettime = (__typeof__(vdso.clock_gettime))found[GETTIME];
	vdso.clock_getres = (__typeof__(vdso.clock_getres))found[GETRES];
	vdso.gettimeofday = (__typeof__(vdso.gettimeofday))found[GETTIMEOFDAY];
	vdso.time = (__typeof__(vdso.time))found[TIME];
}
