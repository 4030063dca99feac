/* What a subcommand is. To add one, write its function and give it a row in commands.c. */
#pragma once

#include <stdbool.h>

#include <voxsync.h>

enum exit_status {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_WRONG_CALL,
};

enum option_id {
    OPTION_URL,
    OPTION_TOKEN,
    OPTION_DATA,
    OPTION_TIMEOUT,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    /* Those from here on are for the commands whose rows name them. */
    OPTION_PRESET,
    OPTION_CLIENT_ID,
    OPTION_GROUP,
    OPTION_EFFECTS,
    OPTION_COUNT,
    FIRST_OWN_OPTION = OPTION_PRESET,
};

struct invocation {
    const struct command *command;
    char **operands;                   /* Those after the command's name, and then NULL. */
    const char *options[OPTION_COUNT]; /* NULL if absent, and "" for one that takes no value. */
    struct voxsync_server server;
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    int min_operands, max_operands;
    unsigned own_options; /* A bit for each option_id. */
    bool endless;         /* By default it waits for its server without a limit. */
    enum exit_status (*run)(const struct invocation *call);
};

/* Ends with a row without a name. */
extern const struct command commands[];

enum exit_status run_create(const struct invocation *call);
enum exit_status run_list(const struct invocation *call);
enum exit_status run_info(const struct invocation *call);
enum exit_status run_call(const struct invocation *call);
enum exit_status run_submit(const struct invocation *call);
enum exit_status run_watch(const struct invocation *call);
