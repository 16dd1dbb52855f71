/*
 * mnthread dump: deadlocks first, then every backtrace, with threads that share one grouped.
 *
 * Backtraces are taken as bare addresses, and only the distinct ones are symbolised, afterwards:
 * that is the slow part, and no worker is stopped for it.
 */
#include <stdio.h>

#include "cli/inspect/capture.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/waits.h"
#include "cli/inspect/words.h"

enum { MEMBERS_SHOWN = 5 };

struct frame {
	uintptr_t pc;
	uintptr_t is_return_address; /* a whole word, so that frames compare as bytes */
};

struct group {
	GBytes *key; /* the frames, and last the state as one more */
	GPtrArray *members;
	bool cut_short;
};

struct dump {
	struct target *target;
	struct roster roster;
	gboolean every_member, runtime_frames;
	Dwarf_Addr runtime_start, runtime_end;
	GPtrArray *groups;
	GHashTable *by_key;
	GHashTable *descriptions[2]; /* by pc, for each value of is_return_address */
	guint threads;
};

static bool is_in_runtime(const struct dump *dump, uintptr_t pc)
{
	return pc >= dump->runtime_start && pc < dump->runtime_end;
}

static void add_to_group(struct member *member, const struct backtrace *backtrace, void *state)
{
	struct dump *dump = state;
	struct frame frames[MAX_FRAMES + 1];
	size_t depth = 0;

	for (unsigned i = 0; i < backtrace->depth; i++) {
		/* The runtime is entered by a jump or a signal, not by a call. */
		bool called = i > 0 && (is_in_runtime(dump, backtrace->pc[i]) ||
					!is_in_runtime(dump, backtrace->pc[i - 1]));

		if (dump->runtime_frames || !is_in_runtime(dump, backtrace->pc[i]))
			frames[depth++] = (struct frame){backtrace->pc[i], called};
	}
	frames[depth++] = (struct frame){member->state, 0};
	g_autoptr(GBytes) key = g_bytes_new(frames, depth * sizeof(*frames));
	struct group *group = g_hash_table_lookup(dump->by_key, key);

	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){g_bytes_ref(key), g_ptr_array_new(),
					backtrace->depth == MAX_FRAMES};
		g_hash_table_insert(dump->by_key, key, group);
		g_ptr_array_add(dump->groups, group);
	}
	g_ptr_array_add(group->members, member);
	dump->threads++;
}

static void free_group(void *item)
{
	struct group *group = item;

	g_bytes_unref(group->key);
	g_ptr_array_unref(group->members);
	g_free(group);
}

static int larger_first(const void *a, const void *b)
{
	return (int)(*(struct group *const *)b)->members->len -
	       (int)(*(struct group *const *)a)->members->len;
}

static void add_member(GString *out, struct dump *dump, const struct member *member)
{
	g_autofree char *name = member_name(member);
	g_autofree char *wait = wait_describe(dump->target, &dump->roster, member);

	g_string_append_printf(out, "  %d \"%s\"", member->record.tid, name);
	if (member->worker)
		g_string_append_printf(out, " on worker %d", member->worker);
	if (member->waited_ns >= 0)
		g_string_append_printf(out, " for %s", duration(member->waited_ns).text);
	g_string_append_printf(out, "%s%s\n", *wait ? ": " : "", wait);
}

static void add_frames(GString *out, struct dump *dump, const struct group *group)
{
	gsize size;
	const struct frame *frames = g_bytes_get_data(group->key, &size);
	size_t depth = size / sizeof(*frames) - 1;
	unsigned number = 0;

	for (const struct frame *frame = frames; frame < frames + depth; frame++) {
		GHashTable *known = dump->descriptions[frame->is_return_address];
		char **lines = g_hash_table_lookup(known, (void *)frame->pc);

		if (!lines) {
			lines = modules_describe_code(dump->target->modules, frame->pc,
						      frame->is_return_address);
			g_hash_table_insert(known, (void *)frame->pc, lines);
		}
		for (; *lines; lines++)
			g_string_append_printf(out, "    #%-2u %s\n", number++, *lines);
	}
	if (group->cut_short)
		g_string_append(out, "    (deeper frames are left out)\n");
	if (depth == 0)
		g_string_append(out, "    (no backtrace: busy inside the kernel, or traced by "
				     "another program)\n");
}

static void add_group(GString *out, struct dump *dump, const struct group *group)
{
	guint size = group->members->len;
	guint shown = dump->every_member || size <= MEMBERS_SHOWN + 1 ? size : MEMBERS_SHOWN;

	g_string_append_printf(out, "\n%u thread%s [%s]\n", size, plural(size),
			       member_state_name(group->members->pdata[0]));
	for (guint i = 0; i < shown; i++)
		add_member(out, dump, group->members->pdata[i]);
	if (shown < size)
		g_string_append_printf(out, "  and %u more\n", size - shown);
	add_frames(out, dump, group);
}

static void add_deadlocks(GString *out, struct dump *dump)
{
	g_autoptr(GPtrArray) rings = waits_find_deadlocks(dump->target, &dump->roster);

	for (guint i = 0; i < rings->len; i++) {
		const GPtrArray *ring = rings->pdata[i];

		g_string_append_printf(out, "\nDeadlock: a cycle of %u thread%s\n", ring->len,
				       plural(ring->len));
		for (guint j = 0; j < ring->len; j++)
			add_member(out, dump, ring->pdata[j]);
	}
}

static void print_dump(struct dump *dump)
{
	g_autoptr(GString) out = g_string_new(NULL);

	g_string_printf(out, "Process %d (%s): %u thread%s, %u distinct stack%s\n",
			dump->target->pid, dump->target->name, dump->threads, plural(dump->threads),
			dump->groups->len, plural(dump->groups->len));
	add_deadlocks(out, dump);
	target_check_alive(dump->target);
	g_ptr_array_sort(dump->groups, larger_first);
	for (guint i = 0; i < dump->groups->len; i++)
		add_group(out, dump, dump->groups->pdata[i]);
	fputs(out->str, stdout);
}

int command_dump(int argc G_GNUC_UNUSED, char **argv)
{
	struct dump dump = {0};
	const GOptionEntry entries[] = {
		{"all", 0, 0, G_OPTION_ARG_NONE, &dump.every_member,
		 "Name every thread of a group, not only the first few", NULL},
		{"runtime", 0, 0, G_OPTION_ARG_NONE, &dump.runtime_frames,
		 "Show the library's own frames too", NULL},
		{0},
	};

	dump.target = target_open_active(parse_one_operand(
		argv, "PID", "Shows every thread's backtrace, and any deadlock.", entries));
	dwfl_module_info(dwfl_addrmodule(dump.target->modules, dump.target->layout_address), NULL,
			 &dump.runtime_start, &dump.runtime_end, NULL, NULL, NULL, NULL);
	dump.roster = roster_take(dump.target);
	dump.groups = g_ptr_array_new_with_free_func(free_group);
	dump.by_key = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	for (size_t i = 0; i < G_N_ELEMENTS(dump.descriptions); i++)
		dump.descriptions[i] =
			g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev);

	capture_all(dump.target, &dump.roster, add_to_group, &dump);
	print_dump(&dump);

	for (size_t i = 0; i < G_N_ELEMENTS(dump.descriptions); i++)
		g_hash_table_unref(dump.descriptions[i]);
	g_hash_table_unref(dump.by_key);
	g_ptr_array_unref(dump.groups);
	roster_free(&dump.roster);
	target_close(dump.target);
	return EXIT_SUCCESS;
}
