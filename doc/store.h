/* The one interface between the authority and what keeps its documents.
 *
 * Every call may block, so the authority makes them on workers, several at a time. `commit` is
 * called for one batch at a time.
 */
#pragma once

#include "doc/doc.h"

#define VX_MAX_DOC_NAME_BYTES 64

/* How many of a document's epochs, and of a peer's last submits' rejections, are kept. */
#define VX_KEPT_EPOCHS 1024
#define VX_KEPT_REJECTIONS 1024

/* Checkpoints lie at most this many revisions apart, once upkeep has caught up. */
#define VX_REPLAYED_REVISIONS 49152

/* An asset's size, and how many of them, with how many bytes in all, a document may have. */
#define VX_MAX_ASSET_BYTES (8 << 20)
#define VX_MAX_ASSETS 1024
#define VX_MAX_DOC_ASSET_BYTES (128 << 20)
#define VX_ASSET_HASH_BYTES 64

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
    bool by_reference; /* The log cannot do without it. */
    uint64_t weight;   /* Of replaying the log from the version before (vx_work_weight). */
    int64_t time_ms;
};

struct vx_snapshot {
    char name[VX_MAX_NAME_BYTES + 1];
    uint64_t revision; /* Which has a root. */
    int64_t time_ms;
};

struct vx_asset {
    char hash[VX_ASSET_HASH_BYTES + 1]; /* The SHA-256 of its bytes, in lower-case hex. */
    uint64_t size;
};

struct vx_doc_settings {
    bool deleted;
    bool frozen;               /* Only admins may edit. */
    int64_t snapshot_seconds;  /* Between automatic snapshots, or 0 for none. */
    int64_t snapshot_ms;       /* When the time until the next began, or 0. */
    int64_t retention_seconds; /* How long history is kept, or 0 for ever. */
    bool unborn;               /* And so deleted too; see "sync/unborn.h". It is in no list. */
};

/* An invite or a revocation, as "sync/rules.h" has them. */
struct vx_rule_row {
    const char *key;
    struct vx_str value;
    int64_t expires_ms;
};

/* An entry of the admin log. To write one that has a `number` is to set its `outcome`. */
struct vx_admin_action {
    uint64_t number;
    int64_t time_ms;
    struct vx_str user, doc, name;
    struct vx_str details; /* MessagePack. */
    struct vx_str outcome; /* Empty while it is not known. */
};

struct vx_action_query {
    uint64_t before, limit;
    struct vx_str user, doc; /* Any, if `bytes` is NULL. */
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
        VX_WRITE_SETTINGS,
        VX_WRITE_SNAPSHOT,
        VX_DROP_SNAPSHOT,
        VX_WRITE_ACTION,
    } kind;
    union {
        struct vx_log_row log;
        struct vx_peer_row peer;
        const struct vx_rejection *rejection;
        struct vx_epoch epoch;
        struct vx_root_row root;
        struct vx_doc_settings settings;
        const struct vx_snapshot *snapshot;
        const struct vx_admin_action *action;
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
    int64_t saved_ms; /* The time of the latest checkpoint. */
    uint64_t last_peer;
    uint64_t packed_revision; /* The last that is in a pack, or 0. */
    uint64_t floor;           /* Of the revisions before it, only those of snapshots are left. */
    struct vx_doc_settings settings;
    /* Of struct vx_epoch and struct vx_snapshot, oldest first. The caller frees them. */
    struct vx_buf epochs, snapshots;
};

/* Any code but VX_OK ends a visit and is passed on. What a visitor is given is borrowed. */
typedef enum vx_code vx_log_visitor(void *context, const struct vx_log_row *row);
typedef enum vx_code vx_doc_visitor(void *context, const char *name, uint64_t revision);
typedef enum vx_code vx_rule_visitor(void *context, const struct vx_rule_row *row);
typedef enum vx_code vx_action_visitor(void *context, const struct vx_admin_action *action);

enum vx_filter {
    VX_CHUNK_FILTER,
    VX_CELL_FILTER,
    VX_NO_FILTER,
};

/* Whole rows of the log that are stored as one, with what "sync/outline.h" says about them. */
struct vx_pack {
    uint64_t last;
    uint32_t count;
    struct vx_str outline, filters[VX_NO_FILTER];
};

/* A visit of the rows of the log from the one that holds the revision `from` downwards. */
struct vx_backwards {
    uint64_t from;
    /* Says whether to visit the rows of a pack, of which it gets the outline and `filter`. */
    enum vx_code (*consider)(void *context, const struct vx_pack *pack, bool *wanted);
    enum vx_filter filter;
    vx_log_visitor *visit;
    void *context;

    uint64_t floor; /* Of the log that was visited: history may be pruned at any time. */
};

struct vx_thinning {
    int64_t now_ms, retention_ms;

    uint64_t floor; /* Afterwards. */
};

enum vx_urge {
    VX_IF_IT_PAYS,
    VX_IF_IT_PAYS_BESIDE_A_SAVE, /* What lies behind the latest root may yet be pointed to. */
    VX_IN_ANY_CASE,
};

struct vx_backup {
    const char *folder; /* An absolute path. */

    uint64_t docs;
    uint64_t copied_bytes, kept_bytes;
    uint64_t replaced_files; /* Of the earlier backup, as they were not what the store has. */
};

struct vx_compaction;

struct vx_store {
    /* Visits the documents by name: the deleted ones, or the others. */
    enum vx_code (*list)(struct vx_store *store, bool deleted, vx_doc_visitor *visit, void *context,
                         struct vx_error *error);

    /* Adds a document durably, with its first revisions unless `first->count` is 0, and a small
     * asset unless that is empty. An unborn one of that name becomes it. Without `first` it adds an
     * unborn one, which lasts until the store is opened again. */
    enum vx_code (*create)(struct vx_store *store, const char *name, const struct vx_log_row *first,
                           struct vx_str asset, struct vx_error *error);

    /* A document must be closed before it is opened again. */
    enum vx_code (*open)(struct vx_store *store, const char *name, struct vx_stored **stored,
                         struct vx_head *head, struct vx_error *error);

    /* Does not block. */
    void (*close)(struct vx_stored *stored);

    /* Makes all the writes durable, or none. */
    enum vx_code (*commit)(struct vx_store *store, const struct vx_write *writes,
                           struct vx_error *error);

    /* Makes a durable write that changes nothing, to learn whether commits can succeed. */
    enum vx_code (*probe)(struct vx_store *store, struct vx_error *error);

    /* The same for whether a document's saves can. */
    enum vx_code (*probe_files)(struct vx_stored *stored, struct vx_error *error);

    /* Copies all that is committed to a folder that is empty or has an earlier backup, while all
     * else goes on. */
    enum vx_code (*back_up)(struct vx_store *store, struct vx_backup *backup, struct vx_work *work);

    enum vx_code (*read_rules)(struct vx_store *store, vx_rule_visitor *visit, void *context,
                               struct vx_error *error);

    /* Replaces the rule with that key, durably, and drops all that have expired. */
    enum vx_code (*put_rule)(struct vx_store *store, const struct vx_rule_row *row, int64_t now_ms,
                             struct vx_error *error);

    /* Writes it durably, and gives a new one a `number` above all others. */
    enum vx_code (*put_action)(struct vx_store *store, struct vx_admin_action *action,
                               struct vx_error *error);

    /* Visits the newest first. */
    enum vx_code (*read_actions)(struct vx_store *store, const struct vx_action_query *query,
                                 vx_action_visitor *visit, void *context, struct vx_error *error);

    /* Appends the numbers of a user's peers, as uint64_t. */
    enum vx_code (*find_user)(struct vx_stored *stored, struct vx_str user, struct vx_buf *peers,
                              struct vx_error *error);

    /* Visits the rows that end above the revision `after`, in order. Gives VX_NOT_FOUND if
     * the next has been pruned. */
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
     * Without `address` they are a stage's: no root is written, and they push nothing that peers
     * read out of the cache. After a failure the document must be closed. */
    enum vx_code (*save_root)(struct vx_stored *stored, struct vx_doc *doc,
                              struct vx_address *address, struct vx_error *error);

    enum vx_code (*read_back)(struct vx_stored *stored, struct vx_backwards *backwards,
                              struct vx_error *error);

    /* Gives "" for a peer that is no user. */
    enum vx_code (*name_peer)(struct vx_stored *stored, uint64_t peer,
                              char user[VX_MAX_NAME_BYTES + 1], struct vx_error *error);

    struct vx_asset (*describe_asset)(struct vx_str bytes);

    /* Gives the document an asset of 1 to VX_MAX_ASSET_BYTES, durably, and describes it. One that
     * it has already takes no more room. VX_TOO_LARGE if it has no room left. */
    enum vx_code (*put_asset)(struct vx_stored *stored, struct vx_str bytes, struct vx_asset *asset,
                              struct vx_error *error);

    /* Fills the empty `bytes`, and checks them against the hash. */
    enum vx_code (*get_asset)(struct vx_stored *stored, const char *hash, struct vx_buf *bytes,
                              struct vx_error *error);

    /* Appends struct vx_asset, by hash. */
    enum vx_code (*list_assets)(struct vx_stored *stored, struct vx_buf *assets,
                                struct vx_error *error);

    /* Takes the asset with that `hash` from the document, durably, and fills in its `size`. */
    enum vx_code (*drop_asset)(struct vx_stored *stored, struct vx_asset *asset,
                               struct vx_error *error);

    /* A document has one of the next six under way at a time. */

    /* Packs the rows that follow the last pack. */
    enum vx_code (*pack)(struct vx_stored *stored, const struct vx_pack *pack,
                         struct vx_error *error);

    /* Drops old checkpoints, and the history that is past its retention. */
    enum vx_code (*thin)(struct vx_stored *stored, struct vx_thinning *thinning,
                         struct vx_error *error);

    /* Copies what the saved versions reach, while all else goes on; or leaves `*compaction` NULL.
     * `abandon` ends a compaction. */
    enum vx_code (*compact)(struct vx_stored *stored, enum vx_urge urge,
                            struct vx_compaction **compaction, struct vx_work *work);

    /* Makes the copy the document's. No root may be committed meanwhile, and no version from before
     * may be committed afterwards; those can be read until the `sweep`. */
    enum vx_code (*switch_files)(struct vx_compaction *compaction, struct vx_work *work);
    void (*abandon)(struct vx_compaction *compaction);

    /* Removes what a switch has left behind, or gives VX_WAIT if it cannot yet. */
    enum vx_code (*sweep)(struct vx_stored *stored, struct vx_error *error);

    /* Adds a document whose revision 0 is a copy of `version`, which must have no other owner and
     * can only be released afterwards. It gets all of this one's assets. */
    enum vx_code (*fork)(struct vx_stored *stored, struct vx_doc *version, const char *name,
                         int64_t now_ms, struct vx_work *work);

    /* Removes a deleted document for good. Only `close` may follow. */
    enum vx_code (*purge)(struct vx_stored *stored, struct vx_error *error);
};
