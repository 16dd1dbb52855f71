/* mnthread threads: one line, or one JSON object, for each thread. The process is not stopped. */
#include <stdio.h>

#include "cli/common/text.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/waits.h"
#include "cli/inspect/words.h"

enum { THREADS_FORMAT_VERSION = 1 };

static json_t *pin_causes(const struct member *member)
{
	static const char *const causes[] = {PIN_CAUSES(AS_NAME)};
	json_t *list = json_array();

	for (int cause = 0; cause < PIN_CAUSE_COUNT; cause++)
		if (member->record.pins >> cause & 1)
			json_array_append_new(list, json_string(causes[cause]));
	return list;
}

static void add_row(GString *out, struct target *target, const struct roster *roster,
		    const struct member *member)
{
	g_autofree char *name = member_name(member);
	g_autofree char *wait = wait_describe(target, roster, member);
	g_autoptr(json_t) pins = pin_causes(member);
	json_t *cause;
	size_t i;

	g_string_append_printf(out, "%9d  ", member->record.tid);
	append_padded(out, name, THREAD_NAME_SIZE - 1);
	g_string_append_printf(out, "  %-9s %8s %8s", member_state_name(member),
			       duration(member->cpu_ns).text,
			       member->waited_ns < 0 ? "-" : duration(member->waited_ns).text);
	if (*wait)
		g_string_append_printf(out, "  %s", wait);
	json_array_foreach(pins, i, cause)
		g_string_append_printf(out, "  [pinned: %s]", json_string_value(cause));
	g_string_append_c(out, '\n');
}

static json_t *number_if(bool known, json_int_t value)
{
	return known ? json_integer(value) : NULL;
}

static void add_object(GString *out, struct target *target, const struct roster *roster,
		       const struct member *member)
{
	struct wait wait = wait_of(target, roster, member);
	g_autofree char *name = name_from_field(member->record.name);
	g_autofree char *address = wait.address ? g_strdup_printf("0x%lx", wait.address) : NULL;
	struct word call = syscall_name(member->syscall);
	/* A star leaves out a key whose value is NULL. */
	g_autoptr(json_t) object = json_pack(
		"{si so ss sI so* so* ss* ss* ss* so* so* so* so}", "id", member->record.tid,
		"name", text_to_json(name), "state", member_state_name(member), "cpu_ns",
		(json_int_t)member->cpu_ns, "waited_ns",
		number_if(member->waited_ns >= 0, member->waited_ns), "worker",
		number_if(member->worker, member->worker), "syscall",
		member->state == STATE_IN_SYSCALL ? call.text : NULL, "wait", wait.kind, "address",
		address, "descriptor", number_if(wait.descriptor >= 0, wait.descriptor), "owner",
		number_if(wait.owner, wait.owner), "left_ns",
		number_if(wait.ns_left != NEVER, wait.ns_left), "pinned", pin_causes(member));
	g_autofree char *line = json_dumps(object, JSON_ENSURE_ASCII);

	g_string_append_printf(out, "%s\n  %s", member == roster_at(roster, 0) ? "" : ",", line);
}

int command_threads(int argc G_GNUC_UNUSED, char **argv)
{
	gboolean as_json = FALSE;
	const GOptionEntry entries[] = {
		{"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write JSON", NULL},
		{0},
	};
	struct target *target = target_open_active(parse_one_operand(
		argv, "PID", "Lists every thread of a process, and what it waits for.", entries));
	struct roster roster = roster_take(target);
	g_autoptr(GString) out = g_string_new(NULL);

	if (as_json)
		g_string_printf(out, "{\"format_version\": %d, \"pid\": %d, \"threads\": [",
				THREADS_FORMAT_VERSION, target->pid);
	else
		g_string_printf(out, "%9s  %-15s  %-9s %8s %8s  %s\n", "ID", "NAME", "STATE", "CPU",
				"WAITED", "FOR");
	for (guint i = 0; i < roster.members->len; i++)
		(as_json ? add_object : add_row)(out, target, &roster, roster_at(&roster, i));
	target_check_alive(target);
	printf("%s%s", out->str, as_json ? "\n]}\n" : "");
	roster_free(&roster);
	target_close(target);
	return EXIT_SUCCESS;
}
