/*
 * Tells another library's time functions from libc's.
 *
 * One that was loaded before us gets the program's calls anyway. One loaded after us would be
 * bypassed by our going straight to the vDSO, so it has to be found and called. We rejected
 * dladdr() for naming the owner of an address: it scans all of libc's symbols each time.
 */
#include "preload/clocks_fakers.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>

bool fakers_present;

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD &&
		    address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
			return true;
	}
	return false;
}

/*
 * libc's time() and gettimeofday() resolve to the vDSO's. The executable, which has no name, shows
 * a stub as the definition of any function whose address it takes.
 */
static int holds_as_genuine(struct dl_phdr_info *object, size_t size, void *function)
{
	(void)size;
	return holds(object, (uintptr_t)function) &&
	       (!*object->dlpi_name || holds(object, (uintptr_t)gnu_get_libc_version()) ||
		holds(object, getauxval(AT_SYSINFO_EHDR)) ||
		holds(object, (uintptr_t)&fakers_present));
}

static void *find_faker(void *scope, const char *name)
{
	/* Not the executable's wrapper, which a sanitizer has yet to make usable. */
	static __typeof__(dl_iterate_phdr) *iterate;
	void *function = dlsym(scope, name);

	if (!iterate)
		iterate = dlsym(RTLD_NEXT, "dl_iterate_phdr");
	if (!function || iterate(holds_as_genuine, function))
		return NULL;
	fakers_present = true;
	return function;
}

void *faker_or(const char *name, void *own)
{
	find_faker(RTLD_DEFAULT, name);
	return find_faker(RTLD_NEXT, name) ?: own;
}
