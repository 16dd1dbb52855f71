/* The subcommands that look into a running process, or into the files that it wrote. */
#ifndef MN_CLI_INSPECT_COMMANDS_H
#define MN_CLI_INSPECT_COMMANDS_H

int command_stat(int argc, char **argv);
int command_top(int argc, char **argv);
int command_threads(int argc, char **argv);
int command_dump(int argc, char **argv);
int command_trace(int argc, char **argv);

#endif
