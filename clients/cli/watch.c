/* voxsync watch: prints each new revision as a line of JSON. */
#include <inttypes.h>

#include "output.h"

static void on_revision(void *document, const struct voxsync_revision *entry)
{
    (void)document;
    printf("{\"revision\":%" PRIu64 ",\"peer\":%" PRIu64 ",\"seq\":%" PRIu64 ",\"commands\":",
           entry->revision, entry->peer, entry->seq);
    put_inert(stdout, entry->commands);
    puts("}");
}

static void on_status(void *document, const struct voxsync_change *change)
{
    switch (change->status) {
    case VOXSYNC_ONLINE:
        note("watching %s at revision %" PRIu64, (const char *)document, change->revision);
        break;
    case VOXSYNC_OFFLINE:
        note_offline(change->cause);
        break;
    case VOXSYNC_SKIPPED:
        note("the server cannot go on from the last revision shown; skipping to revision %" PRIu64,
             change->revision);
        break;
    default:
        break;
    }
}

enum exit_status run_watch(const struct invocation *call)
{
    struct voxsync_options options = {.server = call->server,
                                      .document = call->operands[0],
                                      .effects = call->options[OPTION_EFFECTS] != NULL,
                                      .context = call->operands[0],
                                      .on_revision = on_revision,
                                      .on_status = on_status};
    struct voxsync_client *client;
    struct voxsync_error error;
    enum exit_status status = EXIT_OK;
    enum voxsync_code code = voxsync_open(&options, &client, &error);
    if (code == VOXSYNC_OK)
        code = voxsync_connect(client, &error);
    while (code == VOXSYNC_OK && flush_output(&status))
        code = voxsync_poll(client, -1, &error);
    voxsync_close(client);
    return code == VOXSYNC_OK ? status : report(&error);
}
