/* See modules.h. Names come from the program's files, so they are made printable here. */
#include "cli/inspect/modules.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>

#include "cli/common/text.h"

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static bool has_other_mounts(int pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/mnt", pid);
	g_autofree char *theirs = g_file_read_link(path, NULL);
	g_autofree char *ours = g_file_read_link("/proc/self/ns/mnt", NULL);

	return g_strcmp0(theirs, ours) != 0;
}

/* In a container the path is the container's. libdw reads a deleted file from memory. */
static int find_elf(Dwfl_Module *module, void **state, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	int pid = GPOINTER_TO_INT(*state);
	g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", pid, name);

	if (name[0] == '/' && has_other_mounts(pid) && g_file_test(inside, G_FILE_TEST_IS_REGULAR))
		name = inside;
	return dwfl_linux_proc_find_elf(module, state, name, base, file_name, elf);
}

static int note_pid(Dwfl_Module *module G_GNUC_UNUSED, void **state, const char *name G_GNUC_UNUSED,
		    Dwarf_Addr base G_GNUC_UNUSED, void *pid)
{
	*state = pid;
	return DWARF_CB_OK;
}

static pid_t no_thread(Dwfl *modules G_GNUC_UNUSED, void *state G_GNUC_UNUSED,
		       void **thread G_GNUC_UNUSED)
{
	return 0;
}

static bool no_registers(Dwfl_Thread *thread G_GNUC_UNUSED, void *state G_GNUC_UNUSED)
{
	return false;
}

Dwfl *modules_open(int pid)
{
	static const Dwfl_Callbacks files = {.find_elf = find_elf,
					     .find_debuginfo = dwfl_standard_find_debuginfo};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = no_thread,
						      .set_initial_registers = no_registers};

	/* Looking at a process must not wait for a download. */
	g_unsetenv("DEBUGINFOD_URLS");
	Dwfl *modules = dwfl_begin(&files);

	if (dwfl_linux_proc_report(modules, pid) != 0 ||
	    dwfl_report_end(modules, NULL, NULL) != 0) {
		dwfl_end(modules);
		return NULL;
	}
	dwfl_getmodules(modules, note_pid, GINT_TO_POINTER(pid), 0);
	/* This only tells libdw the pid; dwfl_linux_proc_attach() would let it stop the process. */
	dwfl_attach_state(modules, NULL, pid, &threads, NULL);
	return modules;
}

struct search {
	const char *symbol, *in_name;
	GElf_Addr found;
};

static int search_module(Dwfl_Module *module, void **state G_GNUC_UNUSED, const char *name,
			 Dwarf_Addr base G_GNUC_UNUSED, void *argument)
{
	struct search *search = argument;
	int symbols = strstr(name, search->in_name) ? dwfl_module_getsymtab(module) : 0;

	for (int i = 1; i < symbols; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *seen =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

		if (seen && symbol.st_shndx != SHN_UNDEF && g_str_equal(seen, search->symbol)) {
			search->found = address;
			return DWARF_CB_ABORT;
		}
	}
	return DWARF_CB_OK;
}

uintptr_t modules_find_symbol(Dwfl *modules, const char *symbol, const char *likely_name)
{
	struct search search = {symbol, likely_name, 0};

	dwfl_getmodules(modules, search_module, &search, 0);
	search.in_name = "/";
	if (!search.found)
		dwfl_getmodules(modules, search_module, &search, 0);
	return search.found;
}

/* dwfl_addrmodule() may also answer for the gap after a module. */
static Dwfl_Module *module_at(Dwfl *modules, uintptr_t address)
{
	Dwfl_Module *module = dwfl_addrmodule(modules, address);
	Dwarf_Addr start = 0, end = 0;

	dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
	return address >= start && address < end ? module : NULL;
}

static bool find_segment(Dwfl_Module *module, uintptr_t address, uint32_t type, GElf_Phdr *segment)
{
	GElf_Addr bias;
	Elf *elf = module ? dwfl_module_getelf(module, &bias) : NULL;

	for (int i = 0; elf && gelf_getphdr(elf, i, segment); i++) {
		segment->p_vaddr += bias;
		if (segment->p_type == type &&
		    (type != PT_LOAD || address - segment->p_vaddr < segment->p_memsz))
			return true;
	}
	return false;
}

bool modules_find_segment(Dwfl *modules, uintptr_t address, uint32_t type, GElf_Phdr *segment)
{
	return find_segment(module_at(modules, address), address, type, segment);
}

static char *readable_name(const char *symbol)
{
	g_autofree char *bare = g_strndup(symbol, strcspn(symbol, "@"));
	g_autofree char *demangled =
		g_str_has_prefix(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;

	return text_printable(demangled ? demangled : bare);
}

/* A label without a size would claim all the stripped code after it. */
static const char *symbol_at(Dwfl_Module *module, uintptr_t address, GElf_Off *offset)
{
	GElf_Sym symbol;
	const char *name = dwfl_module_addrinfo(module, address, offset, &symbol, NULL, NULL, NULL);

	return name && *offset < symbol.st_size ? name : NULL;
}

struct source_line {
	const char *file;
	int number;
};

static void add_frame(GPtrArray *lines, const char *function, struct source_line source,
		      const char *place)
{
	g_autofree char *name = readable_name(function ? function : "??");
	g_autofree char *file = source.file ? g_path_get_basename(source.file) : NULL;
	g_autofree char *line =
		file ? g_strdup_printf("%s at %s:%d (%s)", name, file, source.number, place)
		     : g_strdup_printf("%s (%s)", name, place);

	g_ptr_array_add(lines, text_printable(line));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;

	dwarf_formudata(dwarf_attr(entry, name, &attribute), &value);
	return value;
}

/* Walks down the scopes that hold `pc`, and lists the inlined calls among them, outermost first. */
static void find_inlined(Dwarf_Die *scope, Dwarf_Addr pc, GArray *calls)
{
	Dwarf_Die child;

	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) == DW_TAG_namespace) {
			find_inlined(&child, pc, calls);
		} else if (dwarf_haspc(&child, pc) > 0) {
			if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
				g_array_append_val(calls, child);
			find_inlined(&child, pc, calls);
			return;
		}
	}
}

/* Leaves in *source the line of the function that they were inlined into. */
static void add_inlined(GPtrArray *lines, Dwfl_Module *module, uintptr_t pc,
			struct source_line *source)
{
	g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(module, pc, &bias);
	Dwarf_Files *files;

	if (!unit || dwarf_getsrcfiles(unit, &files, NULL) != 0)
		return;
	find_inlined(unit, pc - bias, calls);
	for (guint i = calls->len; i-- > 0;) {
		Dwarf_Die *call = &g_array_index(calls, Dwarf_Die, i);

		add_frame(lines, dwarf_diename(call), *source, "inlined");
		source->file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
		source->number = (int)number_of(call, DW_AT_call_line);
	}
}

char **modules_describe_code(Dwfl *modules, uintptr_t pc, bool is_return_address)
{
	uintptr_t within = pc - is_return_address;
	Dwfl_Module *module = module_at(modules, within);
	GPtrArray *lines = g_ptr_array_new();
	struct source_line source = {0};
	g_autofree char *place = NULL;
	const char *function = NULL;

	if (module) {
		Dwarf_Addr bias;
		GElf_Off offset;
		g_autofree char *name = g_path_get_basename(
			dwfl_module_info(module, NULL, &bias, NULL, NULL, NULL, NULL, NULL));

		/* An offset that addr2line takes; from the mapping's start if there is no file. */
		if (dwfl_module_getelf(module, &offset))
			bias = offset;
		place = g_strdup_printf("%s+0x%lx", name[0] == '[' ? "vdso" : name, pc - bias);
		function = symbol_at(module, within, &offset);
		source.file = dwfl_lineinfo(dwfl_module_getsrc(module, within), NULL,
					    &source.number, NULL, NULL, NULL);
		add_inlined(lines, module, within, &source);
	} else {
		place = g_strdup_printf("0x%lx", pc);
	}
	add_frame(lines, function, source, place);
	g_ptr_array_add(lines, NULL);
	return (char **)g_ptr_array_free(lines, FALSE);
}

struct nearest {
	uintptr_t address, base;
	Dwfl_Module *module;
};

static int note_if_nearer(Dwfl_Module *module, void **state G_GNUC_UNUSED,
			  const char *name G_GNUC_UNUSED, Dwarf_Addr base, void *argument)
{
	struct nearest *nearest = argument;

	if (base <= nearest->address && base > nearest->base)
		*nearest = (struct nearest){nearest->address, base, module};
	return DWARF_CB_OK;
}

char *modules_describe_data(Dwfl *modules, uintptr_t address)
{
	/* Zeroed variables lie past the end of what is mapped from the file. */
	struct nearest nearest = {.address = address};
	GElf_Phdr segment;
	GElf_Off offset;

	dwfl_getmodules(modules, note_if_nearer, &nearest, 0);
	const char *symbol = find_segment(nearest.module, address, PT_LOAD, &segment)
				     ? symbol_at(nearest.module, address, &offset)
				     : NULL;

	if (!symbol)
		return NULL;
	g_autofree char *name = readable_name(symbol);

	return offset ? g_strdup_printf("%s+0x%lx", name, offset) : g_strdup(name);
}
