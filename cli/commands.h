/* The subcommands that start programs. Those that look into running ones are in inspect/. */
#ifndef MN_CLI_COMMANDS_H
#define MN_CLI_COMMANDS_H

int command_ab(int argc, char **argv);
int command_run(int argc, char **argv);
int command_doctor(int argc, char **argv);

#endif
