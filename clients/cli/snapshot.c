/* voxsync snapshot create, list and delete. */
#include <string.h>
#include <time.h>

#include "values.h"

static void describe_snapshot(const json_t *snapshot)
{
    print_time(number_of(snapshot, "time"));
    printf("  revision %lld  ", number_of(snapshot, "revision"));
    print_line(text_of(snapshot, "name"));
}

static void describe_snapshots(const json_t *result)
{
    describe_each(result, "snapshots", describe_snapshot);
}

static void print_event(const char *verb, const json_t *snapshot)
{
    printf("%s snapshot ", verb);
    print_quoted(text_of(snapshot, "name"));
    printf(" of revision %lld\n", number_of(snapshot, "revision"));
}

static void describe_created(const json_t *snapshot)
{
    print_event("created", snapshot);
}

static void describe_deleted(const json_t *snapshot)
{
    print_event("deleted", snapshot);
}

static enum exit_status create(const struct invocation *call, const char *name)
{
    char stamp[64] = "";
    struct tm fields;
    time_t now = time(NULL);
    if (gmtime_r(&now, &fields))
        strftime(stamp, sizeof stamp, "%FT%TZ", &fields);
    set_text(call->params, "name", name ? name : stamp);
    return request(call, "snapshot.create", describe_created);
}

enum exit_status run_snapshot(const struct invocation *call)
{
    struct invocation rest = *call;
    const char *verb = *rest.operands++, *name = rest.operands[1];
    if (strcmp(verb, "create") == 0)
        return create(&rest, name);
    if (strcmp(verb, "list") == 0 && !name)
        return request(&rest, "snapshot.list", describe_snapshots);
    if (strcmp(verb, "delete") != 0 || !name)
        return complain(EXIT_WRONG_CALL,
                        "usage: voxsync snapshot create DOC [NAME], list DOC or delete DOC NAME");
    set_text(call->params, "name", name);
    return request(&rest, "snapshot.delete", describe_deleted);
}
