/* voxsync log, blame and diff: who did what. */
#include <sys/param.h>

#include "past.h"
#include "values.h"

enum {
    USUAL_LIMIT = 100,
    PAGE_REVISIONS = 1000,
};

static void describe_revision(const json_t *entry)
{
    const json_t *actions = json_object_get(entry, "actions"), *action;
    size_t i;
    printf("%lld  ", number_of(entry, "revision"));
    print_time(number_of(entry, "time"));
    fputs("  ", stdout);
    put_inert(stdout, *text_of(entry, "user") ? text_of(entry, "user") : "(server)");
    json_array_foreach(actions, i, action) {
        fputs(i ? ", " : "  ", stdout);
        put_inert(stdout, json_is_string(action) ? json_string_value(action) : "");
    }
    putchar('\n');
}

static void describe_log(const json_t *log)
{
    const json_t *revisions = json_object_get(log, "revisions"), *entry;
    size_t i;
    json_array_foreach(revisions, i, entry)
        describe_revision(entry);
    if (!json_array_size(revisions))
        puts("no revisions match");
}

/* Appends up to `limit` revisions, from `last` down to `first`. */
static enum exit_status gather(const struct invocation *call, long long first, long long last,
                               long long limit, json_t *revisions)
{
    for (bool has_more = true; has_more;) {
        json_t *result = NULL, *entry;
        size_t i, before = json_array_size(revisions);
        set_number(call->params, "before", last + 1);
        set_number(call->params, "limit", MIN(limit, PAGE_REVISIONS));
        TRY(fetch(call, "history", call->params, &result));
        json_array_foreach(json_object_get(result, "revisions"), i, entry) {
            last = number_of(entry, "revision") - 1;
            if (last + 1 >= first)
                append_value(revisions, json_incref(entry));
        }
        long long oldest = number_of(result, "oldest");
        size_t count = json_array_size(revisions) - before;
        json_decref(result);
        if (count < (size_t)MIN(limit, PAGE_REVISIONS) && first < oldest)
            note("the history before revision %lld has been pruned", oldest);
        limit -= PAGE_REVISIONS;
        has_more = limit > 0 && count == PAGE_REVISIONS;
    }
    return EXIT_OK;
}

enum exit_status run_log(const struct invocation *call)
{
    const char *given_limit = call->options[OPTION_LIMIT];
    long long first = 0, last = LATEST, limit = USUAL_LIMIT;
    TRY(read_limit(call, &limit));
    if (call->user_count > 1)
        return complain(EXIT_WRONG_CALL, "log takes one --user");
    set_text(call->params, "user", call->options[OPTION_USER]);
    TRY(set_box(call));
    TRY(find_point(call, call->options[OPTION_SINCE], POINT_SINCE, &first));
    TRY(find_point(call, call->options[OPTION_UNTIL], POINT_UNTIL, &last));

    json_t *log = json_object(), *revisions = json_array();
    set_value(log, "revisions", revisions);
    /* One more tells whether the list is cut short. */
    enum exit_status status = gather(call, first, last, limit + 1, revisions);
    if (status != EXIT_OK) {
        json_decref(log);
        return status;
    }
    if (json_array_remove(revisions, (size_t)limit) == 0 && !given_limit)
        note("these are the newest %d; --limit shows more", USUAL_LIMIT);
    return present(call, log, describe_log);
}

static void describe_blame(const json_t *entry)
{
    if (json_is_null(entry))
        puts("no revision in the history changed that cell");
    else
        describe_revision(entry);
}

enum exit_status run_blame(const struct invocation *call)
{
    set_text(call->params, "layerId", call->options[OPTION_LAYER]);
    TRY(set_position(call->params, "position", call->operands[1]));
    TRY(set_point(call, "revision", call->options[OPTION_AT], POINT_STATE));
    return request(call, "blame", describe_blame);
}

static void describe_diff(const json_t *diff)
{
    printf("from revision %lld to %lld:\n", number_of(diff, "from"), number_of(diff, "to"));
    print_changes(diff);
}

enum exit_status run_diff(const struct invocation *call)
{
    TRY(set_point(call, "from", call->operands[1], POINT_STATE));
    TRY(set_point(call, "to", call->operands[2], POINT_STATE));
    return request(call, "diff", describe_diff);
}
