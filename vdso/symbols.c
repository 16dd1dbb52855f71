/*
 * The vDSO's symbol table, read with libelf.
 *
 * The kernel maps the whole file, section headers included, so it can be read as a file. There are
 * about a dozen symbols, and one pass over them is cheaper than hashing. Two libelf calls are
 * avoided on purpose: elf_strptr() would link in the decompressors, and elf_getdata_rawchunk()
 * allocates inside libc, out of the reach of elf_arena.c.
 */
#include "vdso/symbols.h"

#include <gelf.h>
#include <stdbool.h>
#include <string.h>

#define VERSION_INDEX_MASK 0x7fff /* the top bit hides a version from unversioned look-ups */
#define NO_VERSION (-1)

struct tables {
	Elf_Data *symbols, *symbol_names;
	Elf_Data *versions; /* for each symbol, the index of a definition */
	Elf_Data *definitions, *definition_names;
};

size_t symbols_image_size(const void *image)
{
	const Elf64_Ehdr *header = image;

	return header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
}

static Elf_Data *section_data(Elf *elf, size_t index)
{
	Elf_Data *data = elf_getdata(elf_getscn(elf, index), NULL);

	return data && data->d_buf ? data : NULL;
}

static bool read_tables(Elf *elf, struct tables *tables)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header))
			return false;
		if (header.sh_type == SHT_DYNSYM) {
			tables->symbols = section_data(elf, elf_ndxscn(section));
			tables->symbol_names = section_data(elf, header.sh_link);
		} else if (header.sh_type == SHT_GNU_versym) {
			tables->versions = section_data(elf, elf_ndxscn(section));
		} else if (header.sh_type == SHT_GNU_verdef) {
			tables->definitions = section_data(elf, elf_ndxscn(section));
			tables->definition_names = section_data(elf, header.sh_link);
		}
	}
	return tables->symbols && tables->symbol_names && tables->versions && tables->definitions &&
	       tables->definition_names;
}

static bool string_is(const Elf_Data *strings, size_t offset, const char *wanted)
{
	size_t size = strlen(wanted) + 1;

	return offset <= strings->d_size && size <= strings->d_size - offset &&
	       memcmp((const char *)strings->d_buf + offset, wanted, size) == 0;
}

/* libelf takes offsets as int, and asserts that they are aligned. */
static bool is_record_offset(const Elf_Data *data, size_t offset)
{
	return offset < data->d_size && offset % sizeof(GElf_Word) == 0;
}

static int find_version(const struct tables *tables, const char *version)
{
	Elf_Data *data = tables->definitions;
	GElf_Verdef definition;
	GElf_Verdaux name;

	for (size_t at = 0; is_record_offset(data, at); at += definition.vd_next) {
		if (!gelf_getverdef(data, (int)at, &definition))
			break;
		size_t name_at = at + definition.vd_aux;

		if (!(definition.vd_flags & VER_FLG_BASE) && is_record_offset(data, name_at) &&
		    gelf_getverdaux(data, (int)name_at, &name) &&
		    string_is(tables->definition_names, name.vda_name, version))
			return definition.vd_ndx & VERSION_INDEX_MASK;
		if (definition.vd_next == 0)
			break;
	}
	return NO_VERSION;
}

static bool is_exported_function(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
	       (binding == STB_GLOBAL || binding == STB_WEAK);
}

/* Some kernels link the image at an address other than zero, so go through its segments. */
static const void *locate_code(Elf *elf, const char *image, size_t size, GElf_Addr address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		GElf_Addr within = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    within < segment.p_filesz && segment.p_offset < size &&
		    within < size - segment.p_offset)
			return image + segment.p_offset + within;
	}
	return NULL;
}

/* Checked before libelf sees the image, which it would otherwise try as an archive as well. */
static bool is_native_image(const Elf64_Ehdr *header, size_t size)
{
	return size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
	       header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
	       header->e_type == ET_DYN && header->e_machine == EM_X86_64;
}

void symbols_find(const void *image, size_t size, const char *version, const char *const names[],
		  size_t count, const void *found[])
{
	memset(found, 0, count * sizeof *found);
	if (!is_native_image(image, size) || elf_version(EV_CURRENT) == EV_NONE)
		return;

	Elf *elf = elf_memory((char *)image, size);
	struct tables tables = {0};
	int wanted = elf && read_tables(elf, &tables) ? find_version(&tables, version) : NO_VERSION;
	GElf_Sym symbol;
	GElf_Versym index;

	for (int i = 0; wanted != NO_VERSION && gelf_getsym(tables.symbols, i, &symbol); i++) {
		if (!is_exported_function(&symbol) || !gelf_getversym(tables.versions, i, &index) ||
		    (index & VERSION_INDEX_MASK) != wanted)
			continue;
		for (size_t n = 0; n < count; n++)
			if (string_is(tables.symbol_names, symbol.st_name, names[n]))
				found[n] = locate_code(elf, image, size, symbol.st_value);
	}
	elf_end(elf);
}
