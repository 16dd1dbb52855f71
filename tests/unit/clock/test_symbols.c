/* The symbol parser, on the live vDSO and on truncated and altered copies of it. */
#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/user.h>

#include "tests/unit/clock/units.h"
#include "vdso/elf_arena.h"
#include "vdso/symbols.h"

#define NAME "__vdso_clock_gettime"
#define VERSION "LINUX_2.6"
#define ROOM (64 * PAGE_SIZE)

static const char *live;
static size_t size;

static const char *find(const void *image, size_t length, const char *name, const char *version)
{
	const void *found = image;

	symbols_find(image, length, version, &name, 1, &found);
	return found;
}

/* A copy that ends where unreadable memory begins, as nearly as alignment allows. */
static char *copy_of(size_t length)
{
	static char *area;

	if (!area) {
		area = mmap(NULL, 3 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		ck_assert_int_eq(mprotect(area + ROOM, ROOM, PROT_READ | PROT_WRITE), 0);
	}
	return memcpy(area + 2 * ROOM - ((length + 7) & ~7UL), live, length);
}

static Elf64_Shdr *sections(char *image)
{
	return (Elf64_Shdr *)(image + ((Elf64_Ehdr *)image)->e_shoff);
}

static Elf64_Shdr *section(char *image, Elf64_Word type)
{
	Elf64_Shdr *header = sections(image);

	while (header->sh_type != type)
		header++;
	return header;
}

static size_t symbol_index(char *image)
{
	Elf64_Shdr *table = section(image, SHT_DYNSYM);
	const Elf64_Sym *symbols = (Elf64_Sym *)(image + table->sh_offset);
	const char *names = image + sections(image)[table->sh_link].sh_offset;
	size_t index = 0;

	while (strcmp(names + symbols[index].st_name, NAME) != 0)
		index++;
	return index;
}

START_TEST(agrees_with_the_dynamic_linker)
{
	static const char *const names[] = {NAME, "__vdso_gettimeofday", "__vdso_time", "time"};
	const void *found[COUNT_OF(names)];
	void *handle = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);

	symbols_find(live, size, VERSION, names, COUNT_OF(names), found);
	for (int i = 0; i < COUNT_OF(names); i++) {
		ck_assert_ptr_nonnull(found[i]);
		ck_assert_ptr_eq(found[i], dlvsym(handle, names[i], VERSION));
	}
}
END_TEST

START_TEST(needs_the_exact_name_and_version)
{
	ck_assert_ptr_null(find(live, size, "__vdso_clock_get", VERSION));
	ck_assert_ptr_null(find(live, size, NAME "x", VERSION));
	ck_assert_ptr_null(find(live, size, "", VERSION));
	ck_assert_ptr_null(find(live, size, VERSION, VERSION)); /* a symbol, but no function */
	ck_assert_ptr_null(find(live, size, NAME, "LINUX_2"));
	ck_assert_ptr_null(find(live, size, NAME, "LINUX_2.6.39"));
	ck_assert_ptr_null(find(live, size, NAME, "linux-vdso.so.1"));
}
END_TEST

START_TEST(finds_nothing_in_a_truncated_image)
{
	for (size_t length = 0; length < size; length++)
		ck_assert_ptr_null(find(copy_of(length), length, NAME, VERSION));
}
END_TEST

enum alteration {
	MAGIC,
	CLASS,
	MACHINE,
	NO_SECTIONS,
	NOT_EXECUTABLE,
	STRINGS_OUTSIDE,
	NO_VERSIONS,
	OTHER_VERSION,
	UNDEFINED,
	LOCAL,
	NAME_OUTSIDE,
	CODE_OUTSIDE,
	ALTERATIONS
};

START_TEST(refuses_an_altered_image)
{
	char *image = copy_of(size);
	Elf64_Ehdr *header = (Elf64_Ehdr *)image;
	Elf64_Shdr *table = section(image, SHT_DYNSYM), *versions = section(image, SHT_GNU_versym);
	size_t index = symbol_index(image);
	Elf64_Sym *symbol = (Elf64_Sym *)(image + table->sh_offset) + index;

	ck_assert_int_eq(find(image, size, NAME, VERSION) - image,
			 find(live, size, NAME, VERSION) - live);
	switch (_i) {
	case MAGIC:
		header->e_ident[EI_MAG1]++;
		break;
	case CLASS:
		header->e_ident[EI_CLASS] = ELFCLASS32;
		break;
	case MACHINE:
		header->e_machine = EM_AARCH64;
		break;
	case NO_SECTIONS:
		header->e_shoff = header->e_shnum = 0;
		break;
	case NOT_EXECUTABLE:
		((Elf64_Phdr *)(image + header->e_phoff))->p_flags = PF_R;
		break;
	case STRINGS_OUTSIDE:
		sections(image)[table->sh_link].sh_offset = size - 1;
		break;
	case NO_VERSIONS:
		versions->sh_type = SHT_PROGBITS;
		break;
	case OTHER_VERSION:
		((Elf64_Versym *)(image + versions->sh_offset))[index]++;
		break;
	case UNDEFINED:
		symbol->st_shndx = SHN_UNDEF;
		break;
	case LOCAL:
		symbol->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
		break;
	case NAME_OUTSIDE:
		symbol->st_name = UINT32_MAX;
		break;
	default:
		symbol->st_value += size;
	}
	ck_assert_ptr_null(find(image, size, NAME, VERSION));
}
END_TEST

START_TEST(follows_a_link_address)
{
	const Elf64_Addr base = 0xffffffffff700000;
	char *image = copy_of(size);
	Elf64_Sym *symbols = (Elf64_Sym *)(image + section(image, SHT_DYNSYM)->sh_offset);

	symbols[symbol_index(image)].st_value += base;
	((Elf64_Phdr *)(image + ((Elf64_Ehdr *)image)->e_phoff))->p_vaddr += base;
	ck_assert_int_eq(find(image, size, NAME, VERSION) - image,
			 find(live, size, NAME, VERSION) - live);
}
END_TEST

START_TEST(stays_inside_whichever_bit_is_flipped)
{
	char *image = copy_of(size);

	for (size_t at = 0; at < size; at++) {
		image[at] = (char)(live[at] ^ (1 << _i));

		const char *found = find(image, size, NAME, VERSION);

		if (found && (found < image || found >= image + size))
			ck_abort_msg("byte %zu led outside the image", at);
		image[at] = live[at];
	}
}
END_TEST

START_TEST(gives_up_cleanly_when_the_arena_is_full)
{
	static char arena[16384];
	const char *expected = find(live, size, NAME, VERSION), *found = NULL;
	size_t room = 0;

	for (; !found && room < sizeof arena; room += 8) {
		elf_arena_open(arena, room);
		found = find(live, size, NAME, VERSION);
		elf_arena_close();
		ck_assert_int_eq(arena[room], 0);
	}
	ck_assert_ptr_eq(found, expected);
	ck_assert_int_gt(room, 8);
}
END_TEST

void add_symbols_tests(TCase *tests)
{
	live = (const char *)getauxval(AT_SYSINFO_EHDR);
	if (!live)
		return;
	size = symbols_image_size(live);
	tcase_add_test(tests, agrees_with_the_dynamic_linker);
	tcase_add_test(tests, needs_the_exact_name_and_version);
	tcase_add_test(tests, finds_nothing_in_a_truncated_image);
	tcase_add_loop_test(tests, refuses_an_altered_image, 0, ALTERATIONS);
	tcase_add_test(tests, follows_a_link_address);
	tcase_add_loop_test(tests, stays_inside_whichever_bit_is_flipped, 0, 8);
	tcase_add_test(tests, gives_up_cleanly_when_the_arena_is_full);
}
