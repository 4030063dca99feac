/* What is durable, worked out apart from the hub: the ledger takes only the order of submits from
 * the log, and applies them as their clients wrote them. It undoes from versions that it keeps in
 * memory, where the hub goes by the log. */
#pragma once

#include "doc/store.h"
#include "support/document.h"
#include "sync/deeds.h"

enum {
    CLIENTS = 4,
    ACCOUNTS = 10, /* The clients have the first. */
};

struct submit {
    struct vx_buf commands; /* A MessagePack array. */
    uint64_t revision;      /* 0 until it is in the log. */
    bool may_idle;          /* It may change nothing, and then gets no revision. */
    bool rejected;
    bool rejection_seen; /* By its client. */
};

struct step {
    struct vx_doc *before, *after;
};

struct account {
    char user[8];
    uint64_t peer;           /* 0 until the disk has it. */
    uint64_t settled;        /* The last `seq` whose outcome is on disk. */
    struct vx_buf submits;   /* Of struct submit, from `seq` 1 on. */
    struct vx_buf stacks[2]; /* Of struct step: to undo, and to redo. */
    uint64_t stacked;        /* The last `seq` that they reflect. */
};

struct ledger {
    struct document document;
    uint64_t revision;
    struct vx_buf versions; /* Of struct vx_doc *, from revision 0 on. */
    struct vx_buf epochs;   /* Of uint64_t. */
    struct account accounts[ACCOUNTS];

    /* What is no plain edit, an undo too, is then taken as the disk has it. */
    bool trusts_deeds;
    struct vx_stored *stored;                       /* The last to have saved a root. */
    unsigned deeds[VX_PUBLISH + 1], shrunk, resets; /* How many revisions were of each kind. */
    unsigned generations, generating_submits;
};

struct ledger ledger_new(void);
void ledger_free(struct ledger *ledger);
/* Takes a batch that has become durable, and checks that it settles each submit exactly once. */
void ledger_record(struct ledger *ledger, const struct vx_write *writes);
/* These fail unless the revision is durable. */
struct vx_doc *ledger_version(const struct ledger *ledger, uint64_t revision);
uint64_t ledger_digest(const struct ledger *ledger, uint64_t revision);
bool ledger_has_epoch(const struct ledger *ledger, uint64_t id);

struct submit *submit_of(const struct account *account, uint64_t seq);

static inline uint64_t last_seq(const struct account *account)
{
    return VX_COUNT(&account->submits, struct submit);
}
