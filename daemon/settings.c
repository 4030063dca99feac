#include "daemon/settings.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/setting.h"
#include "doc/maps.h"
#include "sync/rules.h"

#define VARIABLES "VOXSYNC_"

#define FIELD(name) offsetof(struct vx_settings, name), sizeof((struct vx_settings *)0)->name
#define SWITCH(name) VX_SETTING_SWITCH, NULL, FIELD(name), 0, 0, NULL
#define TEXT(name, value) VX_SETTING_TEXT, value, FIELD(name), 0, 0
#define CHOICE(name, words) VX_SETTING_CHOICE, words, FIELD(name), 0, 0
#define NUMBER(name, least, most) VX_SETTING_NUMBER, "N", FIELD(name), least, most
#define SECONDS(name, least, most) VX_SETTING_NUMBER, "SECONDS", FIELD(name), least, most
#define SIZE(name, least, most) VX_SETTING_SIZE, "SIZE", FIELD(name), least, most

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)
#define TIB (INT64_C(1) << 40)

/* Flag, commands, field, default, help. A text whose default is "" may be left out. */
static const struct vx_setting table[] = {
    {"data", VX_SERVE | VX_MINT | VX_ROTATE | VX_FSCK, TEXT(data, "DIR"), DEFAULT_DATA,
     "The data folder"},
    {"listen", VX_SERVE, TEXT(listen, "HOST:PORT"), "127.0.0.1:7464",
     "Where to listen; port 0 picks a free one"},
    {"tls-cert", VX_SERVE, TEXT(tls_cert, "FILE"), "",
     "Serve https with this PEM certificate chain; SIGHUP reloads it"},
    {"tls-key", VX_SERVE, TEXT(tls_key, "FILE"), "", "The certificate's private key"},
    {"trusted-proxies", VX_SERVE, TEXT(trusted_proxies, "LIST"), "",
     "Addresses or networks whose X-Forwarded-For is believed"},
    {"log-level", VX_SERVE, CHOICE(log_level, VX_LOG_LEVELS), "info", "The least that is logged"},
    {"log-format", VX_SERVE, CHOICE(log_format, VX_LOG_FORMATS), "logfmt", "How it is written"},
    {"health-seconds", VX_SERVE, SECONDS(health_seconds, 1, 86400), "10",
     "How often an idle disk is tried, and how long that may take"},
    {"min-free-bytes", VX_SERVE, SIZE(min_free_bytes, 0, 1024 * TIB), "64MiB",
     "With less room on the disk, /healthz fails"},
    {"drain-seconds", VX_SERVE, SECONDS(drain_seconds, 0, 86400), "8",
     "Time for running work when the server stops"},
    {"checkpoint-seconds", VX_SERVE, SECONDS(checkpoint_seconds, 1, INT32_MAX), "30",
     "Checkpoint a changed document after this long"},
    {"checkpoint-bytes", VX_SERVE, SIZE(checkpoint_bytes, 1, 1024 * TIB), "64MiB",
     "Checkpoint once its log and new chunks take this much"},
    {"cache-bytes", VX_SERVE, SIZE(cache_bytes, 1, 1024 * TIB), "256MiB",
     "Memory for the saved chunks of all documents"},

    {"max-message-bytes", VX_SERVE, SIZE(limits.message_bytes, 64 * KIB, VX_MAX_MESSAGE_BYTES),
     "16MiB", "The largest frame or request body"},
    {"max-nesting", VX_SERVE, NUMBER(limits.nesting, 12, VX_MAX_NESTING), "64",
     "How deep a message may nest"},
    {"max-cells", VX_SERVE, NUMBER(limits.edit.cells, 1, VX_MAX_CELLS), "4194304",
     "Cells that one command may list"},
    {"max-chunks", VX_SERVE, NUMBER(limits.edit.chunks, 1, VX_MAX_CHUNKS), "2097152",
     "Chunks that a submit's bulk commands may touch"},
    {"max-layers", VX_SERVE, NUMBER(limits.edit.layers, 1, VX_MAX_LAYERS), "4096",
     "Layers, object layers and templates of a document, each"},
    {"max-objects", VX_SERVE, NUMBER(limits.edit.objects, 0, VX_MAX_ROWS), "1048576",
     "Objects in one layer"},
    {"max-property-bytes", VX_SERVE, SIZE(limits.edit.property_bytes, KIB, VX_MAX_MAP_BYTES),
     "64KiB", "The largest properties, object or definition"},
    {"max-presence-bytes", VX_SERVE, SIZE(limits.presence_bytes, 256, VX_MAX_PRESENCE_BYTES),
     "4KiB", "The largest presence"},
    {"max-connections", VX_SERVE, NUMBER(limits.connections, 1, VX_MAX_CONNECTIONS), "20000",
     "Sockets and requests at a time"},
    {"max-user-connections", VX_SERVE, NUMBER(limits.user_connections, 1, VX_MAX_CONNECTIONS),
     "1024", "The same for one user"},
    {"max-submit-rate", VX_SERVE, NUMBER(limits.submit_rate, 1, VX_MAX_SUBMIT_RATE), "1000000",
     "Submits a second by one user; more are delayed"},
    {"hello-seconds", VX_SERVE, SECONDS(limits.hello_seconds, 1, VX_MAX_HELLO_SECONDS), "10",
     "Time to say hello"},

    {"user", VX_MINT, TEXT(user, "NAME"), NULL, "Whom the token is for"},
    {"name", VX_MINT, TEXT(name, "TEXT"), "", "What other peers are shown for the user"},
    {"role", VX_MINT, TEXT(role, "ROLE"), NULL, "viewer, editor or admin"},
    {"doc", VX_MINT, TEXT(doc, "PATTERN"), "*", "The documents that it covers: a name or a glob"},
    {"ttl", VX_MINT, SECONDS(ttl, 1, VX_MAX_TOKEN_SECONDS), "2592000", "How long it lasts"},
    {"grace", VX_ROTATE, SECONDS(grace, 0, VX_MAX_TOKEN_SECONDS), "0",
     "How long tokens of the old secret still hold"},
    {"secret-file", VX_ROTATE, TEXT(secret_file, "FILE"), "",
     "The new secret, in place of a random one"},
    {"repair", VX_FSCK, SWITCH(repair), "Repair what can be, and keep what that replaces"},
    {"json", VX_FSCK | VX_INSPECT, SWITCH(json), "Print JSON"},
};

static const struct command {
    enum vx_action action;
    const char *name, *arguments, *help;
} commands[] = {
    {VX_SERVE, "", "", "Serves voxel documents."},
    {VX_MINT, " token", " --user NAME --role ROLE", "Prints a token."},
    {VX_ROTATE, " rotate", "", "Replaces the secret that signs tokens."},
    {VX_FSCK, " fsck", "", "Checks a data folder."},
    {VX_INSPECT, " inspect", " PATH", "Describes a data folder or a region file."},
};

enum {
    SETTINGS = sizeof table / sizeof *table,
    COMMANDS = sizeof commands / sizeof *commands,
    FIRST_SETTING = 256, /* What getopt_long gives for the first row. */
    NAME_BYTES = 64,
    HELP_COLUMN = 35,
};

/* Only what a server is run with has a variable: `--repair` must never be meant by the way. */
static bool name_variable(const struct vx_setting *setting, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, VARIABLES "%s", setting->flag);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper(*at));
    return setting->actions & VX_SERVE;
}

/* Without the white space around it, which an environment file may leave. */
static struct vx_str read_variable(const struct vx_setting *setting, char name[NAME_BYTES])
{
    const char *text = name_variable(setting, name) ? getenv(name) : NULL;
    return vx_str_trimmed(vx_str(text ? text : ""));
}

static bool is_known_variable(struct vx_str name)
{
    char known[NAME_BYTES];
    for (size_t i = 0; i < SETTINGS; i++)
        if (name_variable(&table[i], known) && vx_str_is(name, known))
            return true;
    return vx_str_is(name, VARIABLES "SECRET") || vx_str_is(name, VARIABLES "URL") ||
           vx_str_is(name, VARIABLES "TOKEN");
}

/* It is no error, as Kubernetes sets such variables for a service called voxsync. */
void vx_settings_warn_of_strays(void)
{
    for (char **variable = environ; *variable; variable++) {
        struct vx_str name = {*variable, strcspn(*variable, "=")};
        if (strncmp(name.bytes, VARIABLES, strlen(VARIABLES)) == 0 && !is_known_variable(name))
            vx_log(VX_LOG_WARN, "unknown-variable", VX_LOG_STR("name", name));
    }
}

static enum vx_code set(struct vx_settings *settings, const struct vx_setting *setting,
                        const char *given, struct vx_error *error)
{
    char origin[NAME_BYTES];
    struct vx_str variable = read_variable(setting, origin);
    if (given || !variable.size) {
        snprintf(origin, sizeof origin, "--%s", setting->flag);
        return vx_setting_set(setting, settings, given ? given : setting->preset, origin, error);
    }
    char *text = vx_arena_alloc(&settings->texts, variable.size + 1);
    if (!text)
        return vx_out_of_memory(error);
    snprintf(text, variable.size + 1, "%s", variable.bytes);
    return vx_setting_set(setting, settings, text, origin, error);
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
            return vx_fail(error, VX_INVALID, "there is no %s \"%.*s\"",
                           found == 1 ? "command" : "option", (int)strcspn(argv[at], "="),
                           argv[at]);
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
            VX_TRY(set(settings, &table[i], given[i], error));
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
    for (const struct vx_setting *setting = table; setting < table + SETTINGS; setting++) {
        if (!(setting->actions & action))
            continue;
        int width = fprintf(out, "  --%s %s", setting->flag, setting->value ? setting->value : "");
        fprintf(out, "%*s  %s", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", setting->help);
        if (setting->preset && *setting->preset)
            fprintf(out, " (default: %s)", setting->preset);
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
    fputs("\nEach option of the server is also a variable: --log-level is VOXSYNC_LOG_LEVEL.\n"
          "The option wins. A SIZE is in bytes, or has a unit, as in 64MiB.\n"
          "VOXSYNC_SECRET takes the place of the data folder's secret.\n",
          out);
}

void vx_settings_free(struct vx_settings *settings)
{
    vx_arena_free(&settings->texts);
}
