/* voxsync create, fork, delete, undelete, purge and configure: a document as a whole. */
#include <string.h>

#include "past.h"
#include "values.h"

static void print_event(const char *verb, const json_t *result)
{
    printf("%s ", verb);
    print_line(text_of(result, "name"));
}

static void describe_created(const json_t *result)
{
    print_event("created", result);
}

enum exit_status run_create(const struct invocation *call)
{
    const char *terrain = call->options[OPTION_TERRAIN];
    long long seed = 0;
    if (terrain && !call->options[OPTION_PRESET])
        return complain(EXIT_WRONG_CALL, "--terrain needs --preset");
    if (terrain && (!parse_count(terrain, &seed) || seed > UINT32_MAX))
        return complain(EXIT_WRONG_CALL, "--terrain: expected a number from 0 to %u, not \"%s\"",
                        UINT32_MAX, terrain);
    if (terrain)
        set_value(call->params, "generator",
                  json_pack("{s:s, s:I}", "name", "classic", "seed", seed));
    set_text(call->params, "preset", call->options[OPTION_PRESET]);
    return request(call, "create", describe_created);
}

enum exit_status run_fork(const struct invocation *call)
{
    set_text(call->params, "name", call->operands[1]);
    TRY(set_point(call, "revision", call->options[OPTION_AT], POINT_STATE));
    return request(call, "fork", describe_created);
}

static void describe_deleted(const json_t *result)
{
    print_event("deleted", result);
}

enum exit_status run_delete(const struct invocation *call)
{
    return request(call, "delete", describe_deleted);
}

static void describe_undeleted(const json_t *result)
{
    print_event("undeleted", result);
}

enum exit_status run_undelete(const struct invocation *call)
{
    return request(call, "undelete", describe_undeleted);
}

static void describe_purged(const json_t *result)
{
    print_event("purged", result);
}

enum exit_status run_purge(const struct invocation *call)
{
    return request(call, "purge", describe_purged);
}

static const struct span_setting {
    enum option_id option;
    const char *name, *key, *zero; /* `zero` is the word for 0. */
} spans[] = {
    {OPTION_SNAPSHOT_EVERY, "snapshot-every", "snapshotSeconds", "never"},
    {OPTION_RETENTION, "retention", "retentionSeconds", "forever"},
};

static void describe_settings(const json_t *settings)
{
    printf("frozen: %s\n", json_is_true(json_object_get(settings, "frozen")) ? "yes" : "no");
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++) {
        long long seconds = number_of(settings, spans[i].key);
        printf("%s: ", spans[i].name);
        print_span(seconds);
        puts(seconds ? "" : spans[i].zero);
    }
}

/* A bare number is refused: 30 meant as days, and taken as seconds, would prune the history. */
static enum exit_status set_span(const struct invocation *call, const struct span_setting *setting)
{
    const char *text = call->options[setting->option];
    long long seconds = 0;
    if (!text)
        return EXIT_OK;
    if (strcmp(text, setting->zero) != 0 && !parse_span(text, &seconds))
        return complain(EXIT_WRONG_CALL, "--%s: expected a span such as 30d, or %s, not \"%s\"",
                        setting->name, setting->zero, text);
    set_number(call->params, setting->key, seconds);
    return EXIT_OK;
}

enum exit_status run_configure(const struct invocation *call)
{
    bool freezes = call->options[OPTION_FREEZE], unfreezes = call->options[OPTION_UNFREEZE];
    if (freezes && unfreezes)
        return complain(EXIT_WRONG_CALL, "expected either --freeze or --unfreeze");
    if (freezes || unfreezes)
        set_value(call->params, "frozen", json_boolean(freezes));
    for (size_t i = 0; i < sizeof spans / sizeof *spans; i++)
        TRY(set_span(call, &spans[i]));
    return request(call, "configure", describe_settings);
}
