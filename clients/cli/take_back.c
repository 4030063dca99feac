/* voxsync restore, revert and rollback. Each is one submit over HTTP, whose answer names the very
 * revision that it made; an ack on a socket may name a later one. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "past.h"
#include "values.h"

enum {
    RETRY_PAUSE_US = 250000
};

static void print_spared(const json_t *result, const char *verb)
{
    long long count = number_of(result, "leftAlone");
    if (count)
        printf("%s %lld later change%s alone\n", verb, count, plural(count));
}

static void describe_preview(const json_t *result)
{
    printf("dry run at revision %lld:\n", number_of(result, "revision"));
    print_changes(result);
    print_spared(result, "would leave");
}

static void describe_outcome(const json_t *result)
{
    printf(json_is_true(json_object_get(result, "changed")) ? "made revision %lld\n"
                                                            : "nothing changed at revision %lld\n",
           number_of(result, "revision"));
    print_spared(result, "left");
}

static long long monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * MS_PER_SECOND + now.tv_nsec / 1000000;
}

static bool settles_nothing(enum voxsync_code code)
{
    return code == VOXSYNC_UNREACHABLE || code == VOXSYNC_ABANDONED || code == VOXSYNC_PROTOCOL ||
           code == VOXSYNC_BUSY || code == VOXSYNC_STORAGE;
}

/* With a client id and a seq, the server answers a repeat as it did the first time. */
static enum exit_status submit_once(const struct invocation *call, json_t *submit, json_t **result)
{
    uint64_t random[2];
    char client_id[2 * sizeof random + 1];
    if (getentropy(random, sizeof random) != 0)
        return complain(EXIT_FAILED, "cannot make a client id: %s", strerror(errno));
    snprintf(client_id, sizeof client_id, "%016" PRIx64 "%016" PRIx64, random[0], random[1]);
    set_text(submit, "clientId", client_id);
    set_number(submit, "seq", 1);

    struct voxsync_error error;
    long long deadline_ms = monotonic_ms() + call->server.timeout_ms;
    for (bool is_first = true; !(*result = try_fetch(call, "submit", submit, &error));
         is_first = false) {
        bool is_open = settles_nothing(error.code);
        if (!is_open || (call->server.timeout_ms && monotonic_ms() >= deadline_ms)) {
            enum exit_status status = report(&error);
            if (is_open || !is_first)
                note("it may have been applied all the same; voxsync log tells");
            return status;
        }
        if (is_first)
            note("%s; trying again", error.message);
        usleep(RETRY_PAUSE_US);
    }
    return EXIT_OK;
}

/* A submit that changes nothing is answered with the latest revision, which is someone else's and
 * must not be taken for one to revert. */
static enum exit_status apply(const struct invocation *call, json_t *submit, json_t **result)
{
    struct logged before, after = {0};
    TRY(find_logged(call, LATEST, &before));
    TRY(submit_once(call, submit, result));
    long long revision = number_of(*result, "revision");
    if (revision > before.revision && find_logged(call, revision, &after) != EXIT_OK)
        return complain(EXIT_FAILED, "it was applied, and the document is at revision %lld",
                        revision);
    bool changed = strcmp(after.action, text_of(call->params, "action")) == 0;
    set_value(*result, "changed", json_boolean(changed));
    return EXIT_OK;
}

/* `call->params` holds the fields of the command. */
static enum exit_status take_back(const struct invocation *call, const char *action)
{
    bool is_dry = call->options[OPTION_DRY_RUN];
    json_t *submit = json_object(), *result = NULL;
    set_text(call->params, "action", action);
    set_value(submit, "commands", json_pack("[O]", call->params));
    set_value(submit, "dryRun", json_boolean(is_dry));
    enum exit_status status =
        is_dry ? fetch(call, "submit", submit, &result) : apply(call, submit, &result);
    json_decref(submit);
    if (status == EXIT_OK)
        return present(call, result, is_dry ? describe_preview : describe_outcome);
    json_decref(result);
    return status;
}

enum exit_status run_restore(const struct invocation *call)
{
    TRY(set_box(call));
    TRY(set_point(call, "revision", call->operands[1], POINT_GOAL));
    return take_back(call, "restored");
}

enum exit_status run_revert(const struct invocation *call)
{
    long long revision = 0;
    if (!parse_count(call->operands[1], &revision))
        return complain(EXIT_WRONG_CALL, "expected a revision, not \"%s\"", call->operands[1]);
    set_number(call->params, "revision", revision);
    return take_back(call, "reverted");
}

enum exit_status run_rollback(const struct invocation *call)
{
    if (!call->user_count || !call->options[OPTION_SINCE])
        return complain(EXIT_WRONG_CALL,
                        "rollback needs --user and --since; --since 0 takes the whole history");
    json_t *users = json_array();
    set_value(call->params, "users", users);
    for (int i = 0; i < call->user_count; i++)
        append_value(users, json_string_nocheck(call->users[i]));
    TRY(set_box(call));
    TRY(set_point(call, "since", call->options[OPTION_SINCE], POINT_ALL_SINCE));
    TRY(set_point(call, "until", call->options[OPTION_UNTIL], POINT_UNTIL));
    return take_back(call, "rolled-back");
}
