#include "sync/journal.h"

#include "sync/authority.h"

enum {
    FULL_BATCH_BYTES = 16 << 20
};

static struct vx_hub *hub_of(struct vx_job *job)
{
    return (struct vx_hub *)((char *)job - offsetof(struct vx_hub, journal.job));
}

void vx_journal_join(struct vx_authority *authority)
{
    struct vx_journal *journal = &authority->hub->journal;
    if (authority->last_batch == journal->open)
        return;
    struct vx_batch *batch = &journal->batches[journal->open % 2];
    authority->last_batch = journal->open;
    authority->next_in_batch[journal->open % 2] = batch->authorities;
    batch->authorities = authority;
}

static void keep(struct vx_batch *batch, struct vx_str *str)
{
    if (str->bytes) {
        *str = vx_arena_copy(&batch->arena, *str);
        batch->failed |= !str->bytes;
        batch->bytes += str->size;
    }
}

static const void *kept(struct vx_batch *batch, const void *row, size_t size)
{
    struct vx_str bytes = {row, size};
    keep(batch, &bytes);
    return bytes.bytes;
}

void vx_journal_add(struct vx_authority *authority, struct vx_write write)
{
    struct vx_journal *journal = &authority->hub->journal;
    struct vx_batch *batch = &journal->batches[journal->open % 2];
    vx_journal_join(authority);
    write.doc = authority->stored->number;
    if (write.kind == VX_WRITE_LOG) {
        keep(batch, &write.log.entries);
        keep(batch, &write.log.details);
        keep(batch, &write.log.effects);
    } else if (write.kind == VX_WRITE_PEER) {
        keep(batch, &write.peer.user);
        keep(batch, &write.peer.client_id);
    } else if (write.kind == VX_WRITE_REJECTION) {
        write.rejection = kept(batch, write.rejection, sizeof *write.rejection);
    } else if (write.kind == VX_WRITE_SNAPSHOT || write.kind == VX_DROP_SNAPSHOT) {
        write.snapshot = kept(batch, write.snapshot, sizeof *write.snapshot);
    } else if (write.kind == VX_WRITE_ACTION) {
        struct vx_admin_action action = *write.action;
        struct vx_str *texts[] = {&action.user, &action.doc, &action.name, &action.details,
                                  &action.outcome};
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
            keep(batch, texts[i]);
        write.action = kept(batch, &action, sizeof action);
    }
    struct vx_write *copy = vx_arena_alloc(&batch->arena, sizeof *copy);
    if (!copy) {
        batch->failed = true;
        return;
    }
    *copy = write;
    *(batch->last ? &batch->last->next : &batch->first) = copy;
    batch->last = copy;
}

void vx_journal_spoil(struct vx_journal *journal)
{
    journal->batches[journal->open % 2].failed = true;
}

bool vx_journal_lags(struct vx_authority *authority)
{
    const struct vx_journal *journal = &authority->hub->journal;
    bool lags = journal->batches[journal->open % 2].bytes >= FULL_BATCH_BYTES;
    if (lags)
        vx_journal_join(authority);
    return lags;
}

static void commit(struct vx_job *job)
{
    struct vx_hub *hub = hub_of(job);
    struct vx_journal *journal = &hub->journal;
    const struct vx_batch *batch = &journal->batches[(journal->settled + 1) % 2];
    journal->code = batch->failed ? vx_out_of_memory(&journal->error)
                                  : hub->store->commit(hub->store, batch->first, &journal->error);
}

/* Empties the oldest unsettled batch, and tells its authorities the outcome. */
static void settle(struct vx_journal *journal)
{
    size_t place = ++journal->settled % 2;
    struct vx_batch *batch = &journal->batches[place];
    struct vx_authority *authority = batch->authorities;
    vx_arena_reset(&batch->arena);
    *batch = (struct vx_batch){.arena = batch->arena};
    for (; authority; authority = authority->next_in_batch[place]) {
        if (journal->code == VX_OK)
            vx_authority_committed(authority);
        else
            vx_authority_fail(authority, &journal->error);
    }
}

static void committed(struct vx_job *job)
{
    struct vx_journal *journal = &hub_of(job)->journal;
    journal->is_down = journal->code != VX_OK;
    settle(journal);
    if (journal->code != VX_OK) {
        /* The open batch builds on the one that failed. */
        journal->open++;
        settle(journal);
    }
}

void vx_journal_flush(struct vx_hub *hub)
{
    struct vx_journal *journal = &hub->journal;
    size_t place = journal->open % 2;
    struct vx_authority *authority = journal->batches[place].authorities;
    if (!authority || journal->settled + 1 < journal->open)
        return;
    for (; authority; authority = authority->next_in_batch[place])
        vx_authority_close_batch(authority);
    journal->open++;
    journal->job = (struct vx_job){.run = commit, .done = committed};
    hub->host->start_commit(hub->host, &journal->job);
}

void vx_journal_free(struct vx_journal *journal)
{
    vx_arena_free(&journal->batches[0].arena);
    vx_arena_free(&journal->batches[1].arena);
}
