/* The one interface between the authority and what keeps its documents.
 *
 * Every call may block, so the authority makes them on workers, several at a time. Only `commit`
 * changes what a later `open` sees; it is called for one batch at a time.
 */
#pragma once

#include "doc/doc.h"

#define VX_MAX_DOC_NAME_BYTES 64

/* How many of a document's epochs, and of a peer's last submits' rejections, are kept. */
#define VX_KEPT_EPOCHS 1024
#define VX_KEPT_REJECTIONS 1024

/* Consecutive revisions: those above `last - count`. */
struct vx_log_row {
    uint64_t last;
    uint32_t count;
    bool by_reference; /* Its one revision cannot be replayed; a root was committed with it. */
    int64_t time_ms;
    struct vx_str entries; /* As peers get them: a MessagePack array for each revision. */
    struct vx_str details; /* For each revision, what undo needs ("sync/entry.h"). */
    struct vx_str effects; /* Those of a row's one revision ("doc/change.h"), or empty. */
};

struct vx_peer_row {
    uint64_t number;
    struct vx_str user;
    struct vx_str client_id; /* `bytes` is NULL for a peer that cannot be found again. */
    uint64_t seq;            /* Of its last settled submit, */
    uint64_t revision;       /* after which the document was here, */
    uint64_t hash;           /* and which had these commands, if it came as a request. */
    uint64_t left_alone;     /* By that submit, if it was an undo. */
    /* The latest revision on each of its stacks, or 0. The log links it to the one below. */
    uint64_t undo_top, redo_top;
    uint64_t group; /* A hash of the `group` of `undo_top`, or 0. */
};

struct vx_rejection {
    uint64_t peer, seq;
    struct vx_error error;
};

struct vx_epoch {
    uint64_t id;
    uint64_t start; /* The revision that the document had when it was opened. */
};

/* A saved version of the document. */
struct vx_root_row {
    uint64_t revision;
    struct vx_address address;
};

struct vx_write {
    struct vx_write *next;
    uint64_t doc; /* Its number. */
    enum {
        VX_WRITE_LOG,
        VX_WRITE_PEER,
        VX_WRITE_REJECTION,
        VX_WRITE_EPOCH,
        VX_WRITE_ROOT,
    } kind;
    union {
        struct vx_log_row log;
        struct vx_peer_row peer;
        const struct vx_rejection *rejection;
        struct vx_epoch epoch;
        struct vx_root_row root;
    };
};

/* An open document in the store. */
struct vx_stored {
    struct vx_source source;
    struct vx_store *store;
    uint64_t number;
};

/* What `open` found. */
struct vx_head {
    uint64_t revision;
    uint64_t last_peer;
    struct vx_buf epochs; /* Of struct vx_epoch, oldest first. The caller frees it. */
};

/* Any code but VX_OK ends a visit and is passed on. What a visitor is given is borrowed. */
typedef enum vx_code vx_log_visitor(void *context, const struct vx_log_row *row);
typedef enum vx_code vx_doc_visitor(void *context, const char *name, uint64_t revision);

struct vx_store {
    /* Visits the documents by name. */
    enum vx_code (*list)(struct vx_store *store, vx_doc_visitor *visit, void *context,
                         struct vx_error *error);

    /* Adds a document durably, with its first revisions unless `first->count` is 0. */
    enum vx_code (*create)(struct vx_store *store, const char *name, const struct vx_log_row *first,
                           struct vx_error *error);

    /* A document must be closed before it is opened again. */
    enum vx_code (*open)(struct vx_store *store, const char *name, struct vx_stored **stored,
                         struct vx_head *head, struct vx_error *error);

    /* Does not block. */
    void (*close)(struct vx_stored *stored);

    /* Makes all the writes durable, or none. */
    enum vx_code (*commit)(struct vx_store *store, const struct vx_write *writes,
                           struct vx_error *error);

    /* Visits the rows that end above the revision `after`, in order. */
    enum vx_code (*read_log)(struct vx_stored *stored, uint64_t after, vx_log_visitor *visit,
                             void *context, struct vx_error *error);

    /* Looks a peer up by `user` and `client_id`, fills in the rest, and appends its struct
     * vx_rejection, oldest first. `number` stays 0 if there is no such peer. */
    enum vx_code (*find_peer)(struct vx_stored *stored, struct vx_peer_row *peer,
                              struct vx_buf *rejections, struct vx_error *error);

    /* Gives the latest saved version at or before `*revision`, and sets that to its revision. Every
     * document has the empty version at 0. If it is before `oldest`, `*doc` is NULL. */
    enum vx_code (*load_root)(struct vx_stored *stored, uint64_t oldest, uint64_t *revision,
                              struct vx_doc **doc, struct vx_error *error);

    /* Puts the parts of `doc` that are not on disk there, durably, and gives them their stubs.
     * After a failure the document must be closed. */
    enum vx_code (*save_root)(struct vx_stored *stored, struct vx_doc *doc,
                              struct vx_address *address, struct vx_error *error);
};
