#include "preload/rewrite.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/mman.h>

#include "core/text.h"
#include "core/worker.h"
#include "preload/objects.h"
#include "x86/detour.h"
#include "x86/gate.h"
#include "x86/site.h"

enum {
	STUB_AREA_SIZE = 64 << 10,
	STUB_AREAS = 128,
	STUB_ALIGNMENT = 32,
	TRAPS_BEFORE_REWRITING = 4,
	TRAP_COUNTERS = 4093,
	LARGEST_FUNCTION = 256 << 10,
	CLONE_NEIGHBOURHOOD = 16 << 10,
	GET_MDWE = 66, /* prctl */
	CODE = PROT_READ | PROT_EXEC,
};

extern int __clone(int (*)(void *), void *, int, void *, ...);

struct lock rewrite_lock;

static struct {
	uint8_t *start;
	size_t used, size;
} areas[STUB_AREAS];
static _Atomic size_t area_count;
static _Atomic uint8_t traps[TRAP_COUNTERS];
static const char *trampolines, *trampolines_end;

static bool within_reach(const uint8_t *a, const uint8_t *b)
{
	return (uintptr_t)(a - b + (1L << 30)) < 1UL << 31;
}

static uint8_t *map_area_near(const uint8_t *code)
{
	/* Wherever the kernel likes, which is among the libraries; then ever further below. */
	for (uintptr_t below = 0; below < 1UL << 30 && below < (uintptr_t)code;
	     below = below * 2 ?: STUB_AREA_SIZE) {
		uintptr_t hint = below ? ((uintptr_t)code - below) & -(uintptr_t)STUB_AREA_SIZE : 0;
		long area = sys(SYS_mmap, hint, STUB_AREA_SIZE, CODE, MAP_PRIVATE | MAP_ANONYMOUS,
				-1, 0);

		if (sys_failed(area))
			break;
		if (within_reach((uint8_t *)area, code))
			return (uint8_t *)area;
		sys(SYS_munmap, area, STUB_AREA_SIZE);
	}
	return NULL;
}

static long area_for(const uint8_t *code)
{
	size_t count = area_count;

	for (size_t i = 0; i < count; i++)
		if (within_reach(areas[i].start, code) && areas[i].size == STUB_AREA_SIZE &&
		    areas[i].used + STUB_LARGEST <= STUB_AREA_SIZE)
			return (long)i;
	if (count == STUB_AREAS || !(areas[count].start = map_area_near(code)))
		return -1;
	areas[count].size = STUB_AREA_SIZE;
	area_count++;
	return (long)count;
}

/* A page just where an overlapping jump leads, unless the heap or the main stack may grow there. */
static long area_at(uint8_t *page)
{
	extern char *__libc_stack_end;
	const uintptr_t room = 1UL << 30;
	size_t count = area_count;

	if (count == STUB_AREAS || (uintptr_t)(__libc_stack_end - (char *)page) < room ||
	    (uintptr_t)page - sys(SYS_brk, 0) < 4 * room ||
	    sys(SYS_mmap, page, PAGE, CODE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		0) != (long)page)
		return -1;
	areas[count].start = page;
	areas[count].size = PAGE;
	area_count++;
	return (long)count;
}

static bool protect(const uint8_t *start, const uint8_t *end, int protection)
{
	uintptr_t first = (uintptr_t)start & -(uintptr_t)PAGE;

	return sys(SYS_mprotect, first, (uintptr_t)end - first, protection) == 0;
}

/* The sites are in ascending order and close together. Code stays executable throughout. */
static bool divert(const struct site *sites, size_t count, long index, unsigned flags)
{
	if (index < 0)
		return false;
	const uint8_t *low = sites[0].before[sites[0].first].at, *high = sites[count - 1].syscall;
	const struct site_instruction *pad = sites[0].pad;
	size_t done = 0;

	if (pad && pad->at < low)
		low = pad->at;
	else if (pad)
		high = pad->at + pad->length;
	if (!protect(low, high, CODE | PROT_WRITE))
		return false;
	uint8_t *area = areas[index].start;

	if (protect(area, area + areas[index].size, CODE | PROT_WRITE)) {
		for (size_t size; done < count; done++) {
			uint8_t *stub = area + areas[index].used;

			if (!(size = site_write_stub(&sites[done], stub, flags)))
				break;
			areas[index].used += (size + STUB_ALIGNMENT - 1) & -(size_t)STUB_ALIGNMENT;
			site_patch(&sites[done], stub);
		}
		protect(area, area + areas[index].size, CODE);
	}
	protect(low, high, CODE);
	return done == count;
}

/* Finds `mov $number, %eax; syscall; test %rax, %rax`, as clone and clone3 have it. */
static uint8_t *find_clone(uint8_t *from, const uint8_t *to, unsigned number)
{
	const uint8_t code[] = {0xb8, number & 0xff, number >> 8, 0,	0,
				0x0f, 0x05,	     0x48,	  0x85, 0xc0};
	uint8_t *found = memmem(from, to - from, code, sizeof code);

	return found ? found + 5 : NULL;
}

static const char *why_forbidden(void)
{
	if (sys(SYS_prctl, GET_MDWE) > 0)
		return "code cannot be rewritten under PR_SET_MDWE (systemd: "
		       "MemoryDenyWriteExecute)";
	return "code cannot be rewritten (see MemoryDenyWriteExecute, or SELinux's execmod)";
}

const char *rewrite_clone_sites(void)
{
	const char *version = text_after(gnu_get_libc_version(), "2.") ?: "";
	uint64_t minor = text_number(&version, 10);
	uint8_t *clone = (uint8_t *)__clone;
	struct object libc;
	struct site sites[2];

	objects_init();
	if (minor < 31 || !object_with_code_at(clone, &libc) || !libc.is_libc)
		return "this C library is not glibc 2.31 or later";
	const uint8_t *nearby = clone + min64(CLONE_NEIGHBOURHOOD, libc.code_end - clone);
	uint8_t *first = find_clone(clone, nearby, SYS_clone), *second = NULL;

	if (minor >= 34)
		second = find_clone(clone, nearby, SYS_clone3)
				 ?: find_clone(libc.code, libc.code_end, SYS_clone3);
	if (!first || (minor >= 34 && !second))
		return "this glibc starts threads in a way that is not understood";
	site_plan_simple(&sites[0], second && second < first ? second : first);
	if (second)
		site_plan_simple(&sites[1], second < first ? first : second);
	return divert(sites, second ? 2 : 1, area_for(first), 0) ? NULL : why_forbidden();
}

const char *rewrite_obstacle(void)
{
	uint8_t *area = areas[0].start;

	if (!protect(area, area + STUB_AREA_SIZE, CODE | PROT_WRITE))
		return why_forbidden();
	protect(area, area + STUB_AREA_SIZE, CODE);
	return NULL;
}

/* Unwinders know a signal frame by the bytes of this code. */
static bool is_sigreturn(const uint8_t *syscall)
{
	static const uint8_t load_number[] = {0x48, 0xc7, 0xc0, SYS_rt_sigreturn, 0, 0, 0};

	return memcmp(syscall - sizeof load_number, load_number, sizeof load_number) == 0;
}

static void rewrite(const struct object *object, uint8_t *syscall)
{
	struct site site = {.syscall = syscall, .trusted = object->is_libc};
	uint8_t *start, *end;

	if (syscall - object->code < SITE_REACH || is_sigreturn(syscall))
		return;
	lock_take(&rewrite_lock, RANK_REWRITE);
	for (uint8_t *at = syscall - SITE_REACH; at < syscall + SITE_REACH;) {
		if (!object_function_at(object, at, &start, &end)) {
			at += 16;
			continue;
		}
		if (end - start <= LARGEST_FUNCTION)
			site_survey(&site, start, end);
		at = end;
	}
	long area = -1;

	if (site_plan(&site))
		area = area_for(syscall);
	else
		for (uint8_t *page; area < 0 && (page = site_plan_overlap(&site));)
			area = area_at(page);
	/* Other code may keep any register live across a function that its compiler saw. */
	if (divert(&site, 1, area, object->is_libc && !site.uses_vex ? 0 : GATE_WIDE))
		count(COUNT_SITES_REWRITTEN);
	lock_release(&rewrite_lock, RANK_REWRITE);
}

void rewrite_note_trap(uint8_t *syscall)
{
	struct object object;

	/* The counter wraps, so a site that failed or shares it gets another try. */
	if (++traps[(uintptr_t)syscall % TRAP_COUNTERS] % 64 == TRAPS_BEFORE_REWRITING &&
	    object_with_code_at(syscall, &object) &&
	    (uintptr_t)((uint8_t *)rewrite - object.code) >=
		    (uintptr_t)(object.code_end - object.code))
		rewrite(&object, syscall);
}

static void rewrite_object_with(const void *code, const uint8_t **last)
{
	struct object object;

	if (!object_with_code_at(code, &object) || !object.is_libc || object.code == *last)
		return;
	*last = object.code;
	for (uint8_t *at = object.code; (at = memmem(at, object.code_end - at, "\x0f\x05", 2));
	     at++)
		rewrite(&object, at);
}

void rewrite_all_of_libc(void)
{
	extern void *__tls_get_addr(void *);
	const uint8_t *last = NULL;

	rewrite_object_with(__tls_get_addr, &last);
	rewrite_object_with(__clone, &last);
	rewrite_object_with(pthread_getconcurrency, &last); /* in libpthread before 2.34 */
}

static bool install(const struct detour *detour, uint8_t *trampoline)
{
	uint8_t *function = *detour->function, *start, *end;
	struct object libc;

	if (!object_with_code_at(function, &libc) ||
	    !object_function_at(&libc, function, &start, &end) || start != function ||
	    !protect(function, function + TRAMPOLINE_SIZE, CODE | PROT_WRITE))
		return false;
	bool installed = detour_install(function, end, trampoline, detour->target);

	protect(function, function + TRAMPOLINE_SIZE, CODE);
	if (installed)
		*detour->function = trampoline;
	return installed;
}

bool rewrite_entries(const struct detour *detours, size_t count)
{
	uint8_t *first = areas[0].start + areas[0].used, *end = first + count * TRAMPOLINE_SIZE;
	size_t done = 0;

	if (trampolines || end > areas[0].start + areas[0].size ||
	    !protect(first, end, CODE | PROT_WRITE))
		return false;
	areas[0].used += end - first;
	trampolines = (char *)first;
	trampolines_end = (char *)end;
	while (done < count && install(&detours[done], first + done * TRAMPOLINE_SIZE))
		done++;
	protect(first, end, CODE);
	return done == count;
}

bool rewrite_is_on_the_way(uintptr_t pc)
{
	uintptr_t target = site_jump_target(pc);

	if (pc_within((long)pc, trampolines, trampolines_end))
		return false;
	for (size_t i = 0; i < area_count; i++)
		if (pc - (uintptr_t)areas[i].start < areas[i].size ||
		    target - (uintptr_t)areas[i].start < areas[i].size)
			return true;
	return false;
}
