#include "preload/objects.h"

#include <link.h>
#include <sys/auxv.h>

#include "core/text.h"
#include "x86/user_memory.h"

enum { MOST_OBJECTS = 1 << 16 };

/* The one layout of .eh_frame_hdr that linkers write: 32-bit offsets from its own start. */
struct unwind_index {
	uint8_t version, frame_encoding, count_encoding, table_encoding;
	int32_t frame;
	uint32_t count;
	struct {
		int32_t function, description;
	} table[];
};

static const Elf64_Phdr *program_headers;
static size_t program_header_count;

void objects_init(void)
{
	program_headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
	program_header_count = getauxval(AT_PHNUM);
}

static bool belongs_to_libc(const char *path)
{
	char name[256];

	return user_copy_string(name, path, sizeof name) > 0 &&
	       (text_find(name, "/libc.so.6") || text_find(name, "/libpthread.so.0") ||
		text_find(name, "/ld-linux-x86-64.so.2"));
}

static bool examine(const struct link_map *map, const Elf64_Phdr *headers, size_t count,
		    uintptr_t address, struct object *object)
{
	Elf64_Phdr header;

	*object = (struct object){.base = (uint8_t *)map->l_addr};
	for (size_t i = 0; i < count && user_copy(&header, headers + i, sizeof header); i++) {
		uint8_t *start = object->base + header.p_vaddr;

		if (header.p_type == PT_GNU_EH_FRAME)
			object->unwind_index = start;
		if (header.p_type == PT_LOAD && header.p_flags == (PF_R | PF_X) &&
		    address - (uintptr_t)start < header.p_filesz) {
			object->code = start;
			object->code_end = start + header.p_filesz;
		}
	}
	object->is_libc = object->code && belongs_to_libc(map->l_name);
	return object->code;
}

/* Another thread may be unloading some other object, so every read is one that may fail. */
bool object_with_code_at(const void *address, struct object *object)
{
	struct link_map map = {.l_next = _r_debug.r_map};
	Elf64_Ehdr file;

	for (int i = 0; i < MOST_OBJECTS && map.l_next && user_copy(&map, map.l_next, sizeof map);
	     i++) {
		if (i == 0 && examine(&map, program_headers, program_header_count,
				      (uintptr_t)address, object))
			return true;
		if (map.l_addr && map.l_addr <= (uintptr_t)address && address < (void *)map.l_ld &&
		    user_copy(&file, (void *)map.l_addr, sizeof file) &&
		    memcmp(file.e_ident, ELFMAG, SELFMAG) == 0 &&
		    examine(&map, (Elf64_Phdr *)(map.l_addr + file.e_phoff), file.e_phnum,
			    (uintptr_t)address, object))
			return true;
	}
	return false;
}

bool object_function_at(const struct object *object, const uint8_t *address, uint8_t **start,
			uint8_t **end)
{
	static const uint8_t known_layout[] = {1, 0x1b, 0x03, 0x3b};
	const struct unwind_index *index = (const void *)object->unwind_index;
	uint8_t *origin = (uint8_t *)object->unwind_index;

	if (!index || memcmp(index, known_layout, sizeof known_layout) != 0)
		return false;
	uint32_t low = 0, high = index->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (origin + index->table[middle].function <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == 0)
		return false;
	*start = origin + index->table[low - 1].function;
	*end = low < index->count ? origin + index->table[low].function : object->code_end;
	if (*end > object->code_end)
		*end = object->code_end;
	return *start >= object->code && address < *end;
}
