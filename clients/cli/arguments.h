/* Reads the command line, and explains it. */
#pragma once

#include "command.h"

/* Fills in all of `call` but its server's URL and token, and reorders `argv`. With --help or
 * --version, nothing else is checked and the command may be NULL. */
enum exit_status read_arguments(int argc, char **argv, struct invocation *call);

/* Explains `command`, or the whole program if it is NULL. */
void print_help(const struct command *command);
