#include "daemon/settings.h"

#include <getopt.h>
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#define FIELD(name) offsetof(struct vx_settings, name)

static const struct setting {
    const char *flag, *value; /* A switch has no value. */
    unsigned actions;
    size_t field;
    int64_t max;        /* Of a number, which is at least 1. Text has 0. */
    const char *preset; /* Without one, the setting is needed. */
    const char *help;
} table[] = {
    {"data", "DIR", VX_SERVE | VX_MINT | VX_FSCK, FIELD(data), 0, "./voxsync-data",
     "The data folder"},
    {"listen", "HOST:PORT", VX_SERVE, FIELD(listen), 0, "127.0.0.1:7464",
     "Where to listen; port 0 picks a free one"},
    {"checkpoint-seconds", "N", VX_SERVE, FIELD(checkpoint_seconds), INT32_MAX, "30",
     "Checkpoint a changed document after this long"},
    {"checkpoint-bytes", "N", VX_SERVE, FIELD(checkpoint_bytes), INT64_C(1) << 50, "67108864",
     "Or once its log and new chunks take this much"},
    {"cache-bytes", "N", VX_SERVE, FIELD(cache_bytes), INT64_C(1) << 50, "268435456",
     "Memory for the saved chunks of all documents"},
    {"user", "NAME", VX_MINT, FIELD(user), 0, NULL, "Whom the token is for"},
    {"role", "ROLE", VX_MINT, FIELD(role), 0, NULL, "viewer, editor or admin"},
    {"doc", "PATTERN", VX_MINT, FIELD(doc), 0, "*",
     "The documents that it covers: a name or a glob"},
    {"ttl", "SECONDS", VX_MINT, FIELD(ttl), UINT32_MAX, "2592000", "How long it lasts"},
    {"repair", NULL, VX_FSCK, FIELD(repair), 0, NULL,
     "Repair what can be, and keep what that replaces"},
    {"json", NULL, VX_FSCK | VX_INSPECT, FIELD(json), 0, NULL, "Print JSON"},
};

static const struct command {
    enum vx_action action;
    const char *name, *arguments, *help;
} commands[] = {
    {VX_SERVE, "", "", "Serves voxel documents."},
    {VX_MINT, " token", " --user NAME --role ROLE", "Prints a token."},
    {VX_FSCK, " fsck", "", "Checks a data folder."},
    {VX_INSPECT, " inspect", " PATH", "Describes a data folder or a region file."},
};

enum {
    SETTINGS = sizeof table / sizeof *table,
    COMMANDS = sizeof commands / sizeof *commands,
    FIRST_SETTING = 256, /* What getopt_long gives for the first row. */
};

static enum vx_code set(struct vx_settings *settings, const struct setting *setting,
                        const char *text, struct vx_error *error)
{
    void *field = (char *)settings + setting->field;
    if (!setting->value) {
        *(bool *)field = text != NULL;
        return VX_OK;
    }
    if (!text || !*text)
        return vx_fail(error, VX_INVALID, "--%s %s is needed", setting->flag, setting->value);
    if (!setting->max) {
        *(const char **)field = text;
        return VX_OK;
    }
    char *end = NULL;
    intmax_t number = strtoimax(text, &end, 10);
    if (*end || number < 1 || number > setting->max)
        return vx_fail(error, VX_INVALID,
                       "--%s: expected a number from 1 to %" PRId64 ", not \"%s\"", setting->flag,
                       setting->max, text);
    *(int64_t *)field = number;
    return VX_OK;
}

/* Takes an argument that is no option. */
static bool take_word(struct vx_settings *settings, const char *word)
{
    if (settings->action == VX_INSPECT && !settings->path) {
        settings->path = word;
        return true;
    }
    for (size_t i = 1; settings->action == VX_SERVE && i < COMMANDS; i++) {
        if (strcmp(word, commands[i].name + 1) == 0) {
            settings->action = commands[i].action;
            return true;
        }
    }
    return settings->action >= VX_HELP;
}

static const char *name_of(enum vx_action action)
{
    size_t i = 0;
    while (i + 1 < COMMANDS && commands[i].action != action)
        i++;
    return commands[i].name;
}

static enum vx_code read_flags(struct vx_settings *settings, int argc, char **argv,
                               const char *given[SETTINGS], struct vx_error *error)
{
    struct option options[SETTINGS + 3] = {[SETTINGS] = {"help", no_argument, NULL, 'h'},
                                           {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < SETTINGS; i++)
        options[i] =
            (struct option){table[i].flag, table[i].value ? required_argument : no_argument, NULL,
                            FIRST_SETTING + i};
    for (int at = optind, found; (found = getopt_long(argc, argv, "-:h", options, NULL)) != -1;
         at = optind) {
        if (found >= FIRST_SETTING)
            given[found - FIRST_SETTING] = optarg ? optarg : "";
        else if (found == 'h' || found == 'V')
            settings->action = found == 'h' ? VX_HELP : VX_VERSION;
        else if (found == ':')
            return vx_fail(error, VX_INVALID, "%s needs a value", argv[at]);
        else if (found != 1 || !take_word(settings, optarg))
            return vx_fail(error, VX_INVALID, "there is no %s \"%s\"",
                           found == 1 ? "command" : "option", argv[at]);
    }
    return VX_OK;
}

enum vx_code vx_settings_read(struct vx_settings *settings, int argc, char **argv,
                              struct vx_error *error)
{
    const char *given[SETTINGS] = {0};
    *settings = (struct vx_settings){.action = VX_SERVE};
    VX_TRY(read_flags(settings, argc, argv, given, error));
    for (size_t i = 0; settings->action < VX_HELP && i < SETTINGS; i++) {
        if (table[i].actions & settings->action)
            VX_TRY(set(settings, &table[i], given[i] ? given[i] : table[i].preset, error));
        else if (given[i])
            return vx_fail(error, VX_INVALID, "--%s is not for \"voxsyncd%s\"", table[i].flag,
                           name_of(settings->action));
    }
    if (settings->action == VX_INSPECT && !settings->path)
        return vx_fail(error, VX_INVALID, "inspect needs a data folder or a region file");
    return VX_OK;
}

static void list_settings(FILE *out, enum vx_action action)
{
    for (const struct setting *setting = table; setting < table + SETTINGS; setting++) {
        if (!(setting->actions & action))
            continue;
        int width = fprintf(out, "  --%s %s", setting->flag, setting->value ? setting->value : "");
        fprintf(out, "%*s%s", 26 - width, "", setting->help);
        if (setting->preset)
            fprintf(out, " (%s)", setting->preset);
        fputc('\n', out);
    }
}

void vx_settings_help(FILE *out)
{
    for (const struct command *command = commands; command < commands + COMMANDS; command++) {
        fprintf(out, "%sUsage: voxsyncd%s%s [OPTION...]\n%s\n\n", command == commands ? "" : "\n",
                command->name, command->arguments, command->help);
        list_settings(out, command->action);
    }
    fputs("\nVOXSYNC_SECRET takes the place of the data folder's secret.\n", out);
}
