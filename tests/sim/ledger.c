#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>

#include "doc/carry.h"
#include "support/check.h"
#include "sync/attempt.h"
#include "sync/entry.h"
#include "version.h"

static void note_version(struct ledger *ledger)
{
    struct vx_doc *version = vx_doc_retain(ledger->document.doc);
    vx_buf_append(&ledger->versions, (void *)&version, sizeof(struct vx_doc *));
}

struct ledger ledger_new(void)
{
    struct ledger ledger = {.document = document_new()};
    for (unsigned i = 0; i < ACCOUNTS; i++)
        snprintf(ledger.accounts[i].user, sizeof ledger.accounts[i].user, "user%u", i);
    note_version(&ledger);
    return ledger;
}

static void drop_steps(struct vx_buf *stack, size_t count)
{
    for (; count > 0 && stack->size; count--) {
        stack->size -= sizeof(struct step);
        const struct step *step = &VX_ITEMS(stack, struct step)[VX_COUNT(stack, struct step)];
        vx_doc_release(step->before);
        vx_doc_release(step->after);
    }
}

void ledger_free(struct ledger *ledger)
{
    for (struct account *account = ledger->accounts; account < ledger->accounts + ACCOUNTS;
         account++) {
        for (uint64_t seq = 1; seq <= last_seq(account); seq++)
            vx_buf_free(&submit_of(account, seq)->commands);
        vx_buf_free(&account->submits);
        for (size_t i = 0; i < COUNT_OF(account->stacks); i++) {
            drop_steps(&account->stacks[i], SIZE_MAX);
            vx_buf_free(&account->stacks[i]);
        }
    }
    for (uint64_t revision = 0; revision <= ledger->revision; revision++)
        vx_doc_release(ledger_version(ledger, revision));
    vx_buf_free(&ledger->versions);
    vx_buf_free(&ledger->epochs);
    document_free(&ledger->document);
}

struct submit *submit_of(const struct account *account, uint64_t seq)
{
    require(seq >= 1 && seq <= last_seq(account), "%s never sent %" PRIu64, account->user, seq);
    return &VX_ITEMS(&account->submits, struct submit)[seq - 1];
}

struct vx_doc *ledger_version(const struct ledger *ledger, uint64_t revision)
{
    require(revision <= ledger->revision, "revision %" PRIu64 " is not durable", revision);
    return VX_ITEMS(&ledger->versions, struct vx_doc *)[revision];
}

uint64_t ledger_digest(const struct ledger *ledger, uint64_t revision)
{
    return digest_in(ledger_version(ledger, revision), NULL);
}

bool ledger_has_epoch(const struct ledger *ledger, uint64_t id)
{
    for (size_t i = 0; i < VX_COUNT(&ledger->epochs, uint64_t); i++)
        if (VX_ITEMS(&ledger->epochs, uint64_t)[i] == id)
            return true;
    return false;
}

static struct account *account_of(struct ledger *ledger, uint64_t peer)
{
    struct account *account = ledger->accounts;
    while (account->peer != peer)
        require(++account < ledger->accounts + ACCOUNTS, "peer %" PRIu64 " is unknown", peer);
    return account;
}

/* The submit must have no outcome yet. */
static struct submit *open_submit(struct ledger *ledger, uint64_t peer, uint64_t seq)
{
    const struct account *account = account_of(ledger, peer);
    struct submit *submit = submit_of(account, seq);
    require(!submit->revision && !submit->rejected, "%s: %" PRIu64 " is settled twice",
            account->user, seq);
    assert_true(seq > account->settled);
    return submit;
}

static enum vx_deed read_submit(const struct submit *submit, struct vx_arena *arena,
                                struct vx_value *commands)
{
    struct vx_error error;
    assert_ok(vx_value_parse(vx_buf_str(&submit->commands), arena, commands, &error), &error);
    struct vx_value pair[] = {vx_value_text("commands"), *commands};
    return vx_deed_of(&(struct vx_value){VX_MAP, 1, .items = pair});
}

static void revert(struct document *document, struct vx_buf *stack)
{
    require(stack->size, "a revision reverts nothing");
    const struct step *step = &VX_ITEMS(stack, struct step)[VX_COUNT(stack, struct step) - 1];
    struct vx_work work = work_on(document);
    assert_ok(vx_doc_own(&document->doc, &work), work.error);
    assert_ok(vx_carry_change(&(struct vx_carry){.doc = document->doc, .work = &work}, step->after,
                              step->before),
              work.error);
    drop_steps(stack, 1);
}

static void apply_submit(struct document *document, struct account *account, uint64_t seq,
                         struct vx_arena *arena)
{
    struct vx_value commands;
    enum vx_deed deed = VX_EDIT;
    /* An undo without a revision has still taken its step off the stack. */
    while (++account->stacked < seq)
        if ((deed = read_submit(submit_of(account, account->stacked), arena, &commands)) != VX_EDIT)
            drop_steps(&account->stacks[deed == VX_REDO], 1);
    struct step step = {.before = vx_doc_retain(document->doc)};
    if ((deed = read_submit(submit_of(account, seq), arena, &commands)) == VX_EDIT) {
        assert_ok(apply_values(document, commands.items, commands.size), &document->error);
        drop_steps(&account->stacks[1], SIZE_MAX);
    } else {
        revert(document, &account->stacks[deed == VX_REDO]);
    }
    step.after = vx_doc_retain(document->doc);
    vx_buf_append(&account->stacks[deed == VX_UNDO], &step, sizeof step);
}

static void take_from_disk(struct ledger *ledger, const struct vx_log_row *row,
                           const struct vx_value *commands, size_t count)
{
    struct document *document = &ledger->document;
    struct vx_work work = work_on(document);
    if (row->by_reference) {
        vx_doc_release(document->doc);
        document->doc = read_version(ledger->stored, row->last);
    } else {
        vx_change_reset(&document->change);
        assert_ok(vx_reapply(&document->doc, commands, count, &document->change, &work),
                  work.error);
    }
}

static void record_revision(struct ledger *ledger, const struct vx_log_row *row,
                            const struct vx_value *entry, struct vx_arena *arena)
{
    uint64_t peer = (uint64_t)entry->items[0].integer, seq = (uint64_t)entry->items[1].integer;
    const struct vx_value *applied = entry->items + VX_ENTRY_HEAD_ITEMS;
    struct vx_value commands;
    enum vx_deed deed = VX_PUBLISH;
    ledger->revision++;
    if (seq) {
        struct submit *submit = open_submit(ledger, peer, seq);
        submit->revision = ledger->revision;
        deed = read_submit(submit, arena, &commands);
    }
    if (deed != VX_EDIT && ledger->trusts_deeds)
        take_from_disk(ledger, row, applied, entry->size - VX_ENTRY_HEAD_ITEMS);
    else
        apply_submit(&ledger->document, account_of(ledger, peer), seq, arena);
    note_version(ledger);
    ++*(peer ? &ledger->deeds[deed] : &ledger->generations);
    ledger->generating_submits += peer && vx_field_is(applied, "action", VX_GENERATION);
    ledger->shrunk += vx_field_is(applied, "action", "stale");
    ledger->resets += vx_field_is(applied, "action", "reset");
}

static void record_revisions(struct ledger *ledger, const struct vx_log_row *row)
{
    struct document *document = &ledger->document;
    struct vx_str entries = row->entries;
    struct vx_arena arena = {0};
    assert_int_equal(row->last - row->count, ledger->revision);
    while (entries.size) {
        struct vx_value entry;
        assert_ok(vx_value_next(&entries, &arena, &entry, &document->error), &document->error);
        record_revision(ledger, row, &entry, &arena);
    }
    assert_int_equal(row->last, ledger->revision);
    vx_arena_free(&arena);
}

static void record_peer(struct ledger *ledger, const struct vx_peer_row *row)
{
    for (struct account *account = ledger->accounts; account < ledger->accounts + ACCOUNTS;
         account++) {
        if (!vx_str_is(row->user, account->user)) {
            assert_int_not_equal(account->peer, row->number);
            continue;
        }
        assert_true(!account->peer || account->peer == row->number);
        assert_true(row->seq >= account->settled);
        account->peer = row->number;
        account->settled = row->seq;
    }
}

/* Each submit that is sure to change something has a revision or a rejection. */
static void check_outcomes(const struct account *account)
{
    uint64_t latest = 0;
    for (uint64_t seq = 1; seq <= last_seq(account); seq++) {
        const struct submit *submit = submit_of(account, seq);
        if (submit->revision || submit->rejected || !submit->may_idle)
            assert_int_equal(submit->revision || submit->rejected, seq <= account->settled);
        assert_true(!submit->revision || submit->revision > latest);
        latest = submit->revision ? submit->revision : latest;
    }
}

void ledger_record(struct ledger *ledger, const struct vx_write *writes)
{
    for (const struct vx_write *write = writes; write; write = write->next) {
        if (write->kind == VX_WRITE_LOG)
            record_revisions(ledger, &write->log);
        else if (write->kind == VX_WRITE_PEER)
            record_peer(ledger, &write->peer);
        else if (write->kind == VX_WRITE_REJECTION)
            open_submit(ledger, write->rejection->peer, write->rejection->seq)->rejected = true;
        else if (write->kind == VX_WRITE_EPOCH)
            vx_buf_append(&ledger->epochs, &write->epoch.id, sizeof write->epoch.id);
    }
    for (unsigned i = 0; i < ACCOUNTS; i++)
        check_outcomes(&ledger->accounts[i]);
}
