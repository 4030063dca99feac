#include "arguments.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

#define SEE_HELP "; see voxsync --help"

enum {
    DEFAULT_TIMEOUT_MS = 60000,
    MAX_TIMEOUT_S = 1000000,
    OPERAND = 1,       /* What getopt_long gives for one. */
    FIRST_OPTION = 256 /* Above every short option. */
};

static const struct {
    const char *name;
    const char *value;
    const char *summary;
} options[OPTION_COUNT] = {
    [OPTION_URL] = {"url", "URL", "The server (else VOXSYNC_URL, else the data folder's)"},
    [OPTION_TOKEN] = {"token", "TOKEN", "The token (else VOXSYNC_TOKEN, else the data folder's)"},
    [OPTION_DATA] = {"data", "DIR",
                     "A local server's data folder (else VOXSYNC_DATA, else " DEFAULT_DATA ")"},
    [OPTION_TIMEOUT] = {"timeout", "SECONDS",
                        "How long to wait for it; 0 is forever (60; watch, backup: 0)"},
    [OPTION_JSON] = {"json", NULL, "Print JSON"},
    [OPTION_HELP] = {"help", NULL, "Print this text"},
    [OPTION_VERSION] = {"version", NULL, "Print the version"},
    [OPTION_PRESET] = {"preset", "NAME", "What the new document starts with: classic"},
    [OPTION_TERRAIN] = {"terrain", "SEED", "Give the preset an endless landscape from this number"},
    [OPTION_CLIENT_ID] = {"client-id", "NAME", "Keep the undo history for later runs with NAME"},
    [OPTION_GROUP] = {"group", "NAME", "Make all lines one undo step"},
    [OPTION_EFFECTS] = {"effects", NULL, "Spell out fills and clones as cells or stale boxes"},
    [OPTION_USER] = {"user", "NAME", "Which user; rollback takes several"},
    [OPTION_SINCE] = {"since", "POINT", "From this revision, snapshot or time on"},
    [OPTION_UNTIL] = {"until", "POINT", "Up to this revision, snapshot or time"},
    [OPTION_AT] = {"at", "POINT", "As of this revision, snapshot or time"},
    [OPTION_MIN] = {"min", "X,Y,Z", "The box's lowest cell"},
    [OPTION_MAX] = {"max", "X,Y,Z", "One past the box's highest cell"},
    [OPTION_LAYER] = {"layer", "ID", "Look at this layer, not at the world"},
    [OPTION_LIMIT] = {"limit", "COUNT", "How many to list at most (100)"},
    [OPTION_DRY_RUN] = {"dry-run", NULL, "Show what would change, and change nothing"},
    [OPTION_FREEZE] = {"freeze", NULL, "Let only admins edit"},
    [OPTION_UNFREEZE] = {"unfreeze", NULL, "Let editors edit again"},
    [OPTION_SNAPSHOT_EVERY] = {"snapshot-every", "SPAN",
                               "Between automatic snapshots, such as 1h, or never"},
    [OPTION_RETENTION] = {"retention", "SPAN", "How long history is kept, such as 30d, or forever"},
    [OPTION_FORMAT] = {"format", "NAME", "The format, if it does not follow from the file"},
    [OPTION_POSITION] = {"position", "X,Y,Z", "Where the file's origin lands"},
    [OPTION_TEMPLATE] = {"template", NULL, "Make a template of each file, and no layer"},
    [OPTION_DIMENSION] = {"dimension", "NAME", "Of a Minecraft world: overworld, nether or end"},
    [OPTION_BLOCKS] = {"blocks", "FILE", "Minecraft's block report, blocks.json"},
    [OPTION_ONTO] = {"onto", "WORLD", "Write a copy of this Minecraft world, with the changes"},
    [OPTION_VIEW] = {"view", "NAME", "Of a picture: isometric or top (isometric)"},
    [OPTION_ROLE] = {"role", "ROLE", "viewer, editor or admin (editor)"},
    [OPTION_TTL] = {"ttl", "SPAN", "How long it lasts, such as 2h (invite: 7d)"},
    [OPTION_ACCESS_TTL] = {"access-ttl", "SPAN", "How long from now its guests may stay (--ttl)"},
    [OPTION_DOCS] = {"docs", "GLOB", "The documents that it opens (DOC)"},
    [OPTION_BASE] = {"base", "URL", "Where guests reach the server (--url)"},
    [OPTION_KEEP_GUESTS] = {"keep-guests", NULL, "Let those stay who have redeemed it"},
    [OPTION_CONNECTION] = {"connection", "NUMBER", "As peers lists it"},
};

static bool takes_option(const struct command *command, int id)
{
    return id < FIRST_OWN_OPTION || (command && command->own_options >> id & 1);
}

static void print_help_row(const char *prefix, const char *name, const char *arguments,
                           const char *summary)
{
    char left[64];
    snprintf(left, sizeof left, "%s%s %s", prefix, name, arguments ? arguments : "");
    printf("  %-26s  %s\n", left, summary);
}

void print_help(const struct command *command)
{
    if (command) {
        printf("Usage: voxsync [OPTION...] %s %s\n\n%s.\n", command->name, command->synopsis,
               command->summary);
    } else {
        puts("Usage: voxsync [OPTION...] COMMAND [ARGUMENT...]\n\nCommands:");
        for (const struct command *row = commands; row->name; row++)
            print_help_row("", row->name, row->synopsis, row->summary);
    }
    puts("\nOptions:");
    for (int id = 0; id < OPTION_COUNT; id++)
        if (takes_option(command, id))
            print_help_row("--", options[id].name, options[id].value, options[id].summary);
    puts("\nA POINT is a revision, a snapshot's name, or a time: 2030-01-31T18:00, or 2h for two\n"
         "hours ago.");
    puts("\nExit status: 0, 1 for a failure, 2 for a wrong call.");
}

/* As getopt_long, to which a position such as -1,2,3 would be options. */
static int next_argument(int argc, char **argv, const struct option *known)
{
    if (optind < argc && argv[optind][0] == '-' && isdigit((unsigned char)argv[optind][1])) {
        optarg = argv[optind++];
        return OPERAND;
    }
    /* The "-" lets options follow operands even under POSIXLY_CORRECT. */
    return getopt_long(argc, argv, "-:h", known, NULL);
}

/* Gathers the operands at the start of `argv`, and counts them. */
static enum exit_status read_options(int argc, char **argv, struct invocation *call, int *count)
{
    struct option known[OPTION_COUNT + 1] = {0};
    for (int id = 0; id < OPTION_COUNT; id++)
        known[id] =
            (struct option){options[id].name, options[id].value ? required_argument : no_argument,
                            NULL, FIRST_OPTION + id};
    for (int at = optind, found; (found = next_argument(argc, argv, known)) != -1; at = optind) {
        if (found == OPERAND)
            argv[(*count)++] = optarg;
        else if (found == ':')
            return complain(EXIT_WRONG_CALL, "%s needs a value" SEE_HELP, argv[at]);
        else if (found == '?')
            return complain(EXIT_WRONG_CALL, "unknown option %s" SEE_HELP, argv[at]);
        else
            call->options[found == 'h' ? OPTION_HELP : found - FIRST_OPTION] = optarg ? optarg : "";
        if (found != FIRST_OPTION + OPTION_USER)
            continue;
        if (call->user_count == MAX_USERS)
            return complain(EXIT_WRONG_CALL, "--user: at most %d", MAX_USERS);
        call->users[call->user_count++] = optarg;
    }
    while (optind < argc)
        argv[(*count)++] = argv[optind++];
    argv[*count] = NULL;
    return EXIT_OK;
}

static enum exit_status read_timeout(struct invocation *call)
{
    const char *text = call->options[OPTION_TIMEOUT];
    if (!text) {
        call->server.timeout_ms = call->command->endless ? 0 : DEFAULT_TIMEOUT_MS;
        return EXIT_OK;
    }
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds == 0 || (seconds >= 0.001 && seconds <= MAX_TIMEOUT_S)))
        return complain(EXIT_WRONG_CALL,
                        "--timeout: expected 0, or 0.001 to %d seconds, not \"%s\"", MAX_TIMEOUT_S,
                        text);
    call->server.timeout_ms = (uint32_t)(seconds * 1000);
    return EXIT_OK;
}

static const struct command *find_command(const char *name)
{
    for (const struct command *row = commands; row->name; row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

enum exit_status read_arguments(int argc, char **argv, struct invocation *call)
{
    int count = 0;
    if (read_options(argc, argv, call, &count) != EXIT_OK)
        return EXIT_WRONG_CALL;
    const struct command *command = call->command = count ? find_command(argv[0]) : NULL;
    if (count && !command)
        return complain(EXIT_WRONG_CALL, "unknown command \"%s\"" SEE_HELP, argv[0]);
    if (call->options[OPTION_HELP] || call->options[OPTION_VERSION])
        return EXIT_OK;
    if (!command)
        return complain(EXIT_WRONG_CALL, "expected a command" SEE_HELP);
    call->operands = argv + 1;
    if (count - 1 < command->min_operands || count - 1 > command->max_operands)
        return complain(EXIT_WRONG_CALL, "usage: voxsync %s %s", command->name, command->synopsis);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (call->options[id] && !takes_option(command, id))
            return complain(EXIT_WRONG_CALL, "%s takes no --%s", command->name, options[id].name);
    return read_timeout(call);
}
