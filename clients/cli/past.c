#include "past.h"

#include <string.h>
#include <sys/param.h>

#include "values.h"

enum exit_status find_logged(const struct invocation *call, long long last, struct logged *found)
{
    json_t *params = json_object(), *result = NULL;
    set_number(params, "before", last + 1);
    set_number(params, "limit", 1);
    enum exit_status status = fetch(call, "history", params, &result);
    const json_t *entry = json_array_get(json_object_get(result, "revisions"), 0);
    const char *action = json_string_value(json_array_get(json_object_get(entry, "actions"), 0));
    *found = (struct logged){number_of(entry, "revision"), number_of(entry, "time"), "",
                             number_of(result, "oldest")};
    snprintf(found->action, sizeof found->action, "%s", action ? action : "");
    json_decref(params);
    json_decref(result);
    return status;
}

/* Leaves `*revision` as it is if there is no such snapshot. */
static enum exit_status find_snapshot(const struct invocation *call, const char *name,
                                      long long *revision)
{
    json_t *params = json_object(), *result = NULL;
    enum exit_status status = fetch(call, "snapshot.list", params, &result);
    const json_t *snapshots = json_object_get(result, "snapshots"), *snapshot;
    size_t i;
    json_array_foreach(snapshots, i, snapshot)
        if (strcmp(text_of(snapshot, "name"), name) == 0)
            *revision = number_of(snapshot, "revision");
    json_decref(params);
    json_decref(result);
    return status;
}

/* Bisects for the last revision up to that time. Pruned ones count as early enough, and then
 * `*is_pruned` tells that the time may lie before the one that is found. */
static enum exit_status find_time(const struct invocation *call, long long time_ms,
                                  long long *revision, bool *is_pruned)
{
    struct logged logged;
    TRY(find_logged(call, LATEST, &logged));
    *is_pruned = logged.oldest > 0;
    *revision = *is_pruned ? logged.oldest - 1 : 0;
    for (long long high = logged.revision; *revision < high;) {
        long long middle = high - (high - *revision) / 2;
        TRY(find_logged(call, middle, &logged));
        if (logged.time_ms > time_ms) {
            high = middle - 1;
        } else {
            *revision = middle;
            *is_pruned = !logged.revision;
        }
    }
    return EXIT_OK;
}

enum exit_status find_point(const struct invocation *call, const char *point, enum point_use use,
                            long long *revision)
{
    if (!point || parse_count(point, revision))
        return EXIT_OK;
    /* Snapshots go first, as they are often named after a date. */
    long long last = -1, time_ms = 0;
    bool is_pruned = false, is_start = use == POINT_SINCE || use == POINT_ALL_SINCE;
    TRY(find_snapshot(call, point, &last));
    if (last < 0) {
        if (!parse_time(point, &time_ms))
            return complain(EXIT_FAILED,
                            "not-found: \"%s\" is no snapshot, revision or time (such as 2h or "
                            "2030-01-31T18:00)",
                            point);
        TRY(find_time(call, time_ms - is_start, &last, &is_pruned));
        if (!last && use == POINT_GOAL)
            return complain(EXIT_FAILED, "not-found: %s lies before the first revision", point);
    }
    if (is_pruned && (use == POINT_STATE || use == POINT_GOAL))
        return complain(EXIT_FAILED, "not-found: %s lies before the oldest revision that is kept",
                        point);
    if (is_pruned && is_start)
        *revision = use == POINT_ALL_SINCE ? MAX(time_ms, LATEST) : last;
    else
        *revision = last + is_start;
    return EXIT_OK;
}

enum exit_status set_point(const struct invocation *call, const char *key, const char *point,
                           enum point_use use)
{
    long long revision = 0;
    TRY(find_point(call, point, use, &revision));
    if (point)
        set_number(call->params, key, revision);
    return EXIT_OK;
}
