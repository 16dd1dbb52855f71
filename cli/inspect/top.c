/* mnthread top: the loop, and the terminal. Anywhere but on one, screens follow as plain text. */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/common/arguments.h"
#include "cli/inspect/commands.h"
#include "cli/inspect/top_screen.h"
#include "cli/inspect/words.h"

#define NCURSES_NOMACROS
#include <curses.h>

enum { PLAIN_ROWS = 40, FIRST_SPAN_US = 250000 };

struct top {
	struct target *target;
	gint64 interval_us;
	struct sample *before, *after;
};

static void take_next_sample(struct top *top)
{
	struct sample *next = sample_take(top->target);

	if (top->before)
		sample_free(top->before);
	top->before = top->after;
	top->after = next;
}

static void run_plain(struct top *top, long screens)
{
	for (long shown = 0; shown != screens && fflush(stdout) == 0; shown++) {
		g_usleep(top->interval_us);
		take_next_sample(top);
		g_auto(GStrv) lines = top_screen(top->target, top->before, top->after, PLAIN_ROWS);

		if (shown)
			putchar('\n');
		for (char **line = lines; *line; line++)
			puts(g_strchomp(*line + (**line == HEADING_MARK)));
	}
}

static void draw(struct top *top)
{
	g_auto(GStrv) lines = top_screen(top->target, top->before, top->after, LINES - 1);

	erase();
	for (int row = 0; lines[row] && row < LINES - 1; row++) {
		bool heading = lines[row][0] == HEADING_MARK;

		/* What wraps is overwritten by the next row. */
		move(row, 0);
		clrtobot();
		addstr(lines[row] + heading);
		if (heading || row == 0)
			mvchgat(row, 0, -1, heading ? A_REVERSE : A_BOLD, 0, NULL);
	}
	move(LINES - 1, 0);
	clrtoeol();
	addstr("q: quit");
	refresh();
}

/* The message about a process that has gone must come after the screen has been restored. */
static void leave_screen(void)
{
	endwin();
}

static void run_on_terminal(struct top *top)
{
	gint64 due = g_get_monotonic_time() + MIN(top->interval_us, FIRST_SPAN_US);

	if (!newterm(NULL, stdout, stdin))
		errx(EXIT_FAILURE, "TERM names no terminal that curses knows; use --count");
	top->target->before_failing = leave_screen;
	cbreak();
	noecho();
	curs_set(0);
	for (int key = 0; key != 'q' && key != 'Q' && isatty(STDIN_FILENO); key = getch()) {
		if (g_get_monotonic_time() >= due) {
			take_next_sample(top);
			due = g_get_monotonic_time() + top->interval_us;
		}
		if (top->before)
			draw(top);
		timeout((int)(MAX(due - g_get_monotonic_time(), 0) / 1000 + 1));
	}
	leave_screen();
}

int command_top(int argc G_GNUC_UNUSED, char **argv)
{
	g_autofree char *interval = NULL;
	g_autofree char *screens_given = NULL;
	const GOptionEntry entries[] = {
		{"interval", 0, 0, G_OPTION_ARG_FILENAME, &interval,
		 "Time between screens (default: 1s)", "TIME"},
		{"count", 0, 0, G_OPTION_ARG_FILENAME, &screens_given,
		 "Print this many screens as plain text, then end", "N"},
		{0},
	};
	const char *pid = parse_one_operand(
		argv, "PID", "Shows live rates, worker load and the busiest threads.", entries);
	long screens = screens_given ? arguments_number("--count", screens_given, 1, INT_MAX) : -1;
	struct top top = {
		.interval_us =
			(gint64)((interval ? arguments_seconds("--interval", interval) : 1) * 1e6),
	};

	top.target = target_open_active(pid);
	take_next_sample(&top);
	if (screens < 0 && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		run_on_terminal(&top);
	else
		run_plain(&top, screens);
	if (top.before)
		sample_free(top.before);
	sample_free(top.after);
	target_close(top.target);
	return EXIT_SUCCESS;
}
