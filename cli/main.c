/*
 * The mnthread command: a table of subcommands. Each gets its own name as argv[0], and returns the
 * exit status. The command works from outside the process, and never loads the library itself.
 */
#include <err.h>
#include <locale.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/common/problem.h"
#include "cli/inspect/commands.h"

static int command_help(int argc, char **argv);

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{"run", command_run, "Run a program with the library preloaded"},
	{"ab", command_ab, "Compare a program with and without the library"},
	{"doctor", command_doctor, "Check what this kernel, glibc and sandbox allow"},
	{"stat", command_stat, "Show the scheduler's figures, of a process or from a file"},
	{"top", command_top, "Watch rates, worker load and the busiest threads"},
	{"threads", command_threads, "List every thread, and what it waits for"},
	{"dump", command_dump, "Show every thread's backtrace, and any deadlock"},
	{"trace", command_trace, "Turn a recorded trace into JSON for Perfetto"},
	{"help", command_help, "Show this list, or a command's options"},
};

static void print_usage(FILE *to)
{
	fputs("Usage: mnthread COMMAND [ARGUMENT...]\n"
	      "       mnthread --version\n\n"
	      "Runs, compares and inspects programs on libmnthread's M:N scheduler.\n\n"
	      "Commands:\n",
	      to);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(to, "  %-9s%s\n", commands[i].name, commands[i].summary);
}

static int dispatch(int argc, char **argv)
{
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		if (g_ascii_strcasecmp(argv[0], commands[i].name) != 0)
			continue;
		g_autofree char *name = g_strconcat("mnthread ", commands[i].name, NULL);

		g_set_prgname(name);
		return commands[i].run(argc, argv);
	}
	errx(EXIT_USAGE, "there is no command '%s'; see `mnthread --help`", argv[0]);
}

static int command_help(int argc, char **argv)
{
	if (argc > 1 && argv[1][0] != '-' && g_ascii_strcasecmp(argv[1], "help") != 0)
		return dispatch(2, (char *[]){argv[1], "--help", NULL});
	print_usage(stdout);
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	/* Only the character set: numbers are read and written with a point in every locale. */
	setlocale(LC_CTYPE, "");
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (g_str_equal(argv[1], "--version") || g_str_equal(argv[1], "-V"))
		puts("mnthread " MNTHREAD_VERSION);
	else if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h"))
		print_usage(stdout);
	else
		status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) != 0 || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the output");
	return status;
}
