/* What a subcommand is. To add one, write its function and give it a row in commands.c. */
#pragma once

#include <stdbool.h>

#include <jansson.h>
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
    OPTION_TERRAIN,
    OPTION_CLIENT_ID,
    OPTION_GROUP,
    OPTION_EFFECTS,
    OPTION_USER,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_AT,
    OPTION_MIN,
    OPTION_MAX,
    OPTION_LAYER,
    OPTION_LIMIT,
    OPTION_DRY_RUN,
    OPTION_FREEZE,
    OPTION_UNFREEZE,
    OPTION_SNAPSHOT_EVERY,
    OPTION_RETENTION,
    OPTION_FORMAT,
    OPTION_POSITION,
    OPTION_TEMPLATE,
    OPTION_DIMENSION,
    OPTION_BLOCKS,
    OPTION_ONTO,
    OPTION_VIEW,
    OPTION_ROLE,
    OPTION_TTL,
    OPTION_ACCESS_TTL,
    OPTION_DOCS,
    OPTION_BASE,
    OPTION_KEEP_GUESTS,
    OPTION_CONNECTION,
    OPTION_COUNT,
    FIRST_OWN_OPTION = OPTION_PRESET,
};

enum {
    MAX_USERS = 256
};

struct invocation {
    const struct command *command;
    char **operands;                   /* Those after the command's name, and then NULL. */
    const char *options[OPTION_COUNT]; /* NULL if absent, and "" for one that takes no value. */
    const char *users[MAX_USERS];      /* Each --user. */
    int user_count;
    struct voxsync_server server;
    json_t *params; /* An empty object, for the command to fill. */
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    int min_operands, max_operands;
    uint64_t own_options; /* A bit for each option_id. */
    bool endless;         /* By default it waits for its server without a limit. */
    bool is_admin;        /* Its requests concern the server, and it names no document. */
    bool is_public;       /* It needs no token. */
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
enum exit_status run_import(const struct invocation *call);
enum exit_status run_export(const struct invocation *call);
enum exit_status run_pack(const struct invocation *call);
enum exit_status run_unpack(const struct invocation *call);
enum exit_status run_log(const struct invocation *call);
enum exit_status run_blame(const struct invocation *call);
enum exit_status run_diff(const struct invocation *call);
enum exit_status run_snapshot(const struct invocation *call);
enum exit_status run_restore(const struct invocation *call);
enum exit_status run_revert(const struct invocation *call);
enum exit_status run_rollback(const struct invocation *call);
enum exit_status run_fork(const struct invocation *call);
enum exit_status run_configure(const struct invocation *call);
enum exit_status run_delete(const struct invocation *call);
enum exit_status run_undelete(const struct invocation *call);
enum exit_status run_purge(const struct invocation *call);
enum exit_status run_asset(const struct invocation *call);
enum exit_status run_invite(const struct invocation *call);
enum exit_status run_invites(const struct invocation *call);
enum exit_status run_uninvite(const struct invocation *call);
enum exit_status run_peers(const struct invocation *call);
enum exit_status run_kick(const struct invocation *call);
enum exit_status run_revoke(const struct invocation *call);
enum exit_status run_readmit(const struct invocation *call);
enum exit_status run_revocations(const struct invocation *call);
enum exit_status run_audit(const struct invocation *call);
enum exit_status run_backup(const struct invocation *call);
enum exit_status run_health(const struct invocation *call);
enum exit_status run_status(const struct invocation *call);
