/* See unwind.h. Reads go a page at a time, and pages of code and tables are kept throughout. */
#include "cli/inspect/unwind.h"

#include <dwarf.h>
#include <libunwind.h>

/* Exported for unwinders with their own idea of a process, though no header declares it. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
				       unw_proc_info_t *found, int need_unwind_info, void *state);

struct unwinder {
	struct target *target;
	unw_addr_space_t space;
	GHashTable *constant_pages, *stack_pages;
	struct regs regs;
};

static const char *page_at(struct unwinder *unwinder, uintptr_t address)
{
	char *page = g_hash_table_lookup(unwinder->stack_pages, (void *)address);
	GElf_Phdr segment;

	if (page || (page = g_hash_table_lookup(unwinder->constant_pages, (void *)address)))
		return page;
	page = g_malloc(PAGE);
	if (!target_read(unwinder->target, page, address, PAGE)) {
		g_free(page);
		return NULL;
	}
	bool constant =
		modules_find_segment(unwinder->target->modules, address, PT_LOAD, &segment) &&
		!(segment.p_flags & PF_W);

	g_hash_table_insert(constant ? unwinder->constant_pages : unwinder->stack_pages,
			    (void *)address, page);
	return page;
}

static bool read_cached(struct unwinder *unwinder, void *to, uintptr_t address, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % PAGE;
		const char *page = page_at(unwinder, address + done - offset);

		if (!page)
			return false;
		part = MIN(size - done, PAGE - offset);
		memcpy((char *)to + done, page + offset, part);
	}
	return true;
}

static int access_memory(unw_addr_space_t space G_GNUC_UNUSED, unw_word_t address,
			 unw_word_t *value, int write, void *unwinder)
{
	return !write && read_cached(unwinder, value, address, sizeof(*value)) ? 0 : -UNW_EINVAL;
}

static int access_register(unw_addr_space_t space G_GNUC_UNUSED, unw_regnum_t number,
			   unw_word_t *value, int write, void *state)
{
	const struct regs *r = &((struct unwinder *)state)->regs;
	const long in_dwarf_order[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi,
				       r->rbp, r->rsp, r->r8,  r->r9,  r->r10, r->r11,
				       r->r12, r->r13, r->r14, r->r15, r->rip};

	if (write || (size_t)number >= G_N_ELEMENTS(in_dwarf_order))
		return -UNW_EBADREG;
	*value = in_dwarf_order[number];
	return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *found,
			  int need_unwind_info, void *state)
{
	struct unwinder *unwinder = state;
	GElf_Phdr code, index;
	struct {
		uint8_t version, frames_encoding, count_encoding, table_encoding;
		int32_t frames;
		uint32_t count;
	} header; /* .eh_frame_hdr, as every linker encodes it */

	if (!modules_find_segment(unwinder->target->modules, pc, PT_LOAD, &code) ||
	    !modules_find_segment(unwinder->target->modules, pc, PT_GNU_EH_FRAME, &index) ||
	    !read_cached(unwinder, &header, index.p_vaddr, sizeof(header)) ||
	    header.count_encoding != DW_EH_PE_udata4 ||
	    header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
		return -UNW_ENOINFO;
	unw_dyn_info_t table = {
		.start_ip = code.p_vaddr,
		.end_ip = code.p_vaddr + code.p_memsz,
		.format = UNW_INFO_FORMAT_REMOTE_TABLE,
		.u.rti = {.segbase = index.p_vaddr,
			  .table_len = header.count, /* in words, and an entry is one */
			  .table_data = index.p_vaddr + sizeof(header)},
	};

	return UNW_OBJ(dwarf_search_unwind_table)(space, pc, &table, found, need_unwind_info,
						  state);
}

static void keep_procedure(unw_addr_space_t space G_GNUC_UNUSED,
			   unw_proc_info_t *info G_GNUC_UNUSED, void *state G_GNUC_UNUSED)
{
}

static int no_dynamic_code(unw_addr_space_t space G_GNUC_UNUSED, unw_word_t *list G_GNUC_UNUSED,
			   void *state G_GNUC_UNUSED)
{
	return -UNW_ENOINFO;
}

struct unwinder *unwinder_new(struct target *target)
{
	enum { CACHED_RULES = 4096 };
	unw_accessors_t accessors = {
		.find_proc_info = find_procedure,
		.put_unwind_info = keep_procedure,
		.get_dyn_info_list_addr = no_dynamic_code,
		.access_mem = access_memory,
		.access_reg = access_register,
	};
	struct unwinder *unwinder = g_new0(struct unwinder, 1);

	unwinder->target = target;
	unwinder->space = unw_create_addr_space(&accessors, 0);
	unw_set_caching_policy(unwinder->space, UNW_CACHE_GLOBAL);
	unw_set_cache_size(unwinder->space, CACHED_RULES, 0);
	unwinder->constant_pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	unwinder->stack_pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	unw_destroy_addr_space(unwinder->space);
	g_hash_table_unref(unwinder->constant_pages);
	g_hash_table_unref(unwinder->stack_pages);
	g_free(unwinder);
}

void unwind(struct unwinder *unwinder, const struct regs *regs, struct backtrace *backtrace)
{
	unw_cursor_t cursor;
	unw_word_t pc;

	unwinder->regs = *regs;
	backtrace->depth = 0;
	for (bool more = unw_init_remote(&cursor, unwinder->space, unwinder) == 0;
	     more && backtrace->depth < MAX_FRAMES && !unw_get_reg(&cursor, UNW_REG_IP, &pc) && pc;
	     more = unw_step(&cursor) > 0)
		backtrace->pc[backtrace->depth++] = pc;
	g_hash_table_remove_all(unwinder->stack_pages);
}

void unwind_switched(struct unwinder *unwinder, uintptr_t sp, struct backtrace *backtrace)
{
	struct {
		long r15, r14, r13, r12, rbx, rbp, return_address;
	} saved = {0};

	_Static_assert(SWITCH_CALLEE_SAVED + sizeof(saved) == SWITCH_SIZE, "x86/abi.h");
	read_cached(unwinder, &saved, sp + SWITCH_CALLEE_SAVED, sizeof(saved));
	struct regs regs = {
		.r15 = saved.r15,
		.r14 = saved.r14,
		.r13 = saved.r13,
		.r12 = saved.r12,
		.rbx = saved.rbx,
		.rbp = saved.rbp,
		.rsp = (long)(sp + SWITCH_SIZE),
		.rip = saved.return_address - 1, /* within the call, which may end its function */
	};

	unwind(unwinder, &regs, backtrace);
}
