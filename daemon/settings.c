#include "daemon/settings.h"

#include <getopt.h>
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

#define FIELD(name) offsetof(struct vx_settings, name)

static const struct setting {
    const char *flag, *value;
    unsigned actions;
    size_t field;
    int64_t max;        /* Of a number, which is at least 1. Text has 0. */
    const char *preset; /* Without one, the setting is needed. */
    const char *help;
} table[] = {
    {"data", "DIR", VX_SERVE | VX_MINT, FIELD(data), 0, "./voxsync-data", "The data folder"},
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
};

enum {
    SETTINGS = sizeof table / sizeof *table,
    FIRST_SETTING = 256, /* What getopt_long gives for the first row. */
};

static enum vx_code set(struct vx_settings *settings, const struct setting *setting,
                        const char *text, struct vx_error *error)
{
    void *field = (char *)settings + setting->field;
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

static enum vx_code read_flags(struct vx_settings *settings, int argc, char **argv,
                               const char *given[SETTINGS], struct vx_error *error)
{
    struct option options[SETTINGS + 3] = {[SETTINGS] = {"help", no_argument, NULL, 'h'},
                                           {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < SETTINGS; i++)
        options[i] = (struct option){table[i].flag, required_argument, NULL, FIRST_SETTING + i};
    for (int at = optind, found; (found = getopt_long(argc, argv, "-:h", options, NULL)) != -1;
         at = optind) {
        if (found >= FIRST_SETTING)
            given[found - FIRST_SETTING] = optarg;
        else if (found == 'h' || found == 'V')
            settings->action = found == 'h' ? VX_HELP : VX_VERSION;
        else if (found == ':')
            return vx_fail(error, VX_INVALID, "%s needs a value", argv[at]);
        else if (found != 1 || strcmp(optarg, "token") != 0)
            return vx_fail(error, VX_INVALID, "there is no %s \"%s\"",
                           found == 1 ? "command" : "option", argv[at]);
        else if (settings->action == VX_SERVE)
            settings->action = VX_MINT;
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
            return vx_fail(error, VX_INVALID, "--%s is %s \"voxsyncd token\"", table[i].flag,
                           settings->action == VX_MINT ? "not for" : "only for");
    }
    return VX_OK;
}

static void list_settings(FILE *out, enum vx_action action)
{
    for (const struct setting *setting = table; setting < table + SETTINGS; setting++) {
        if (!(setting->actions & action))
            continue;
        int width = fprintf(out, "  --%s %s", setting->flag, setting->value);
        fprintf(out, "%*s%s", 26 - width, "", setting->help);
        if (setting->preset)
            fprintf(out, " (%s)", setting->preset);
        fputc('\n', out);
    }
}

void vx_settings_help(FILE *out)
{
    fputs("Usage: voxsyncd [OPTION...]\nServes voxel documents.\n\n", out);
    list_settings(out, VX_SERVE);
    fputs("\nUsage: voxsyncd token --user NAME --role ROLE [OPTION...]\nPrints a token.\n\n", out);
    list_settings(out, VX_MINT);
    fputs("\nVOXSYNC_SECRET takes the place of the data folder's secret.\n", out);
}
