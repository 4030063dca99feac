/* voxsync submit: each line is a submit of its own.
 *
 * Later lines are on their way before a rejection is known, so the others all go through, whatever
 * the timing. A line that cannot be sent ends the run: the rest may be pieces of one larger value.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <jansson.h>

#include "lines.h"
#include "output.h"

enum {
    LINES_PER_POLL = 128,     /* Lets the server work on some lines while the next are parsed. */
    BACKLOG_BYTES = 1 << 20,  /* Enough to keep the server's window full. */
    KEEPALIVE_POLL_MS = 1000, /* While the input is silent, pings still need their answers. */
};

struct run {
    const char *name; /* Of the input. */
    struct lines lines;
    struct voxsync_client *client;
    struct voxsync_error error; /* Of the client. */
    bool has_client_id;
    uint64_t applied, rejected, revision, left_alone;
    const char *reverting; /* "undo" or "redo" while the one open line is that. */
    uint64_t settled_line;
    uint64_t bad_line;            /* The line at which reading stopped, or 0. */
    struct voxsync_error refusal; /* What is wrong with that line. */
};

static void explain_revert(const struct run *run, const struct voxsync_outcome *outcome)
{
    if (outcome->left_alone)
        note("%s, line %" PRIu64 ": the %s left %" PRIu64 " later change%s alone", run->name,
             outcome->tag, run->reverting, outcome->left_alone, plural(outcome->left_alone));
    else if (outcome->revision == run->revision)
        note("%s, line %" PRIu64 ": nothing to %s%s", run->name, outcome->tag, run->reverting,
             run->has_client_id ? "" : "; to reach an earlier run, give both the same --client-id");
}

static void on_done(void *context, const struct voxsync_outcome *outcome)
{
    struct run *run = context;
    const struct voxsync_error *error = outcome->error;
    if (error && error->code == VOXSYNC_ABANDONED)
        return;
    if (run->reverting && !error)
        explain_revert(run, outcome);
    run->settled_line = outcome->tag;
    run->left_alone += outcome->left_alone;
    run->revision = outcome->revision;
    run->applied += !error;
    run->rejected += !!error;
    if (error)
        note("%s, line %" PRIu64 ": %s: %s", run->name, outcome->tag,
             voxsync_code_name(error->code), error->message);
}

static void on_status(void *context, const struct voxsync_change *change)
{
    struct run *run = context;
    if (change->status == VOXSYNC_ONLINE)
        run->revision = change->revision;
    else if (change->status == VOXSYNC_OFFLINE)
        note_offline(change->cause);
}

static void queue_line(struct run *run, const char *line, size_t size)
{
    if (memchr(line, '\0', size))
        run->refusal =
            (struct voxsync_error){VOXSYNC_MISUSE, "a NUL byte, as in UTF-16 or binary data"};
    else if (voxsync_submit(run->client, line, run->lines.number, &run->refusal) == VOXSYNC_OK)
        return;
    run->bad_line = run->lines.number;
}

/* Gives "undo" or "redo" if the line is that command, or else NULL. */
static const char *revert_in(const char *line)
{
    /* Spares nearly all other lines a second parsing. */
    if (!strstr(line, "do\""))
        return NULL;
    json_t *value = json_loads(line, 0, NULL);
    const json_t *command = json_is_array(value) ? json_array_get(value, 0) : value;
    const char *action = json_string_value(json_object_get(command, "action")), *found = NULL;
    if (action && strcmp(action, "undo") == 0)
        found = "undo";
    else if (action && strcmp(action, "redo") == 0)
        found = "redo";
    json_decref(value);
    return found;
}

/* An undo or a redo goes alone, as an ack that covers other lines would hide what it did. */
static bool send_line(struct run *run, const char *line, size_t size)
{
    const char *revert = revert_in(line);
    if (revert && voxsync_drain(run->client, 0, &run->error) != VOXSYNC_OK)
        return false;
    run->reverting = revert;
    queue_line(run, line, size);
    return voxsync_drain(run->client, revert ? 0 : BACKLOG_BYTES, &run->error) == VOXSYNC_OK;
}

/* A slow writer, such as a person, should see each line take effect before it writes the next. */
static bool await_input(struct run *run)
{
    if (lines_ready(&run->lines, 0))
        return true;
    do {
        if (voxsync_poll(run->client, 0, &run->error) != VOXSYNC_OK ||
            voxsync_drain(run->client, 0, &run->error) != VOXSYNC_OK)
            return false;
    } while (!lines_ready(&run->lines, KEEPALIVE_POLL_MS));
    return true;
}

static void read_input(struct run *run)
{
    int fault = lines_read(&run->lines);
    if (!fault)
        return;
    run->bad_line = run->lines.number + 1;
    run->refusal.code = VOXSYNC_TOO_LARGE;
    if (fault == EMSGSIZE)
        snprintf(run->refusal.message, sizeof run->refusal.message, "longer than %d MiB",
                 MAX_LINE_BYTES >> 20);
    else
        snprintf(run->refusal.message, sizeof run->refusal.message, "%s", strerror(fault));
}

/* Gives false if the client has failed. */
static bool send_lines(struct run *run)
{
    for (uint64_t queued = 0; !run->bad_line;) {
        size_t size;
        const char *line = lines_next(&run->lines, &size);
        if (line) {
            if (!send_line(run, line, size) ||
                (++queued % LINES_PER_POLL == 0 &&
                 voxsync_poll(run->client, 0, &run->error) != VOXSYNC_OK))
                return false;
        } else if (run->lines.at_end) {
            break;
        } else if (await_input(run)) {
            read_input(run);
        } else {
            return false;
        }
    }
    return voxsync_drain(run->client, 0, &run->error) == VOXSYNC_OK;
}

static void explain_bad_line(const struct run *run)
{
    note("%s, line %" PRIu64 ": %s", run->name, run->bad_line, run->refusal.message);
    if (run->refusal.code == VOXSYNC_MISUSE)
        note("expected JSON Lines: UTF-8, with one whole value on each line; if this is "
             "pretty-printed JSON, `jq -c .` converts it");
    note("nothing from line %" PRIu64 " on was submitted", run->bad_line);
}

static void print_summary(const struct run *run, bool json)
{
    printf(json ? "{\"applied\":%" PRIu64 ",\"rejected\":%" PRIu64 ",\"revision\":%" PRIu64
                : "%" PRIu64 " applied, %" PRIu64 " rejected, revision %" PRIu64,
           run->applied, run->rejected, run->revision);
    if (json && run->left_alone)
        printf(",\"leftAlone\":%" PRIu64, run->left_alone);
    puts(json ? "}" : "");
}

static enum exit_status submit_input(struct run *run, const struct invocation *call)
{
    struct voxsync_options options = {.server = call->server,
                                      .document = call->operands[0],
                                      .client_id = call->options[OPTION_CLIENT_ID],
                                      .context = run,
                                      .on_done = on_done,
                                      .on_status = on_status};
    if (voxsync_open(&options, &run->client, &run->error) != VOXSYNC_OK ||
        voxsync_group(run->client, call->options[OPTION_GROUP], &run->error) != VOXSYNC_OK ||
        voxsync_connect(run->client, &run->error) != VOXSYNC_OK)
        return report(&run->error);
    bool settled = send_lines(run);
    if (!settled) {
        report(&run->error);
        note("%s: lines from %" PRIu64 " on may not have been applied", run->name,
             run->settled_line + 1);
    } else if (run->bad_line) {
        explain_bad_line(run);
    }
    print_summary(run, call->options[OPTION_JSON] != NULL);
    return settled && !run->bad_line && !run->rejected ? EXIT_OK : EXIT_FAILED;
}

enum exit_status run_submit(const struct invocation *call)
{
    const char *path = call->operands[1];
    bool is_file = path && strcmp(path, "-") != 0;
    struct run run = {.name = is_file ? path : "standard input",
                      .has_client_id = call->options[OPTION_CLIENT_ID] != NULL};
    /* A copy, as a closed standard input would otherwise be taken for one of the client's files. */
    run.lines.fd = is_file ? open(path, O_RDONLY) : dup(STDIN_FILENO);
    if (run.lines.fd < 0)
        return complain(EXIT_FAILED, "%s: %s", run.name, strerror(errno));
    enum exit_status status = submit_input(&run, call);
    voxsync_close(run.client);
    lines_free(&run.lines);
    close(run.lines.fd);
    return status;
}
