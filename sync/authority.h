/* One open document: its content, its order of revisions, and the sessions that use it. */
#pragma once

#include <uthash.h>

#include "sync/hub.h"
#include "sync/roster.h"
#include "sync/stream.h"
#include "sync/upkeep.h"

struct vx_authority {
    UT_hash_handle hh;
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    struct vx_hub *hub;
    enum {
        VX_LOADING,
        VX_MISSING,
        VX_READY,
        VX_FAILED, /* Memory is not trusted. The next session after its sweep reads the disk. */
    } state;
    struct vx_error failure;
    bool is_forked_to; /* Since its load began, which may have missed that. */

    struct vx_stored *stored;
    struct vx_doc *doc;
    uint64_t revision;
    uint64_t edited_revision; /* The last that was no generation. */
    struct vx_stream stream;
    struct vx_buf epochs; /* Of struct vx_epoch. The last is this opening. */
    bool epoch_written;

    uint64_t last_batch; /* Whatever shows the document as it is must wait for this batch. */
    struct vx_authority *next_in_batch[2];
    uint64_t committing_revision, durable_revision;

    uint64_t saved_revision; /* Of the latest checkpoint. */
    int64_t saved_ms;
    uint64_t unsaved_bytes;
    int64_t unsaved_since_ms;
    bool checkpointing;

    struct vx_peer *peers, *dirty_peers;
    uint64_t last_peer;
    struct vx_roster roster;
    struct vx_stage *stages;
    struct vx_upkeep upkeep;
    uint64_t floor; /* The log begins after this revision. */
    struct vx_doc_settings settings;
    struct vx_buf snapshots; /* Of struct vx_snapshot, oldest first. */

    struct vx_session *sessions, *waiting;
    int64_t used_ms;
    unsigned tasks;
    bool writing; /* A task is applying a submit, and the others wait. */

    /* For explore.c. */
    int64_t terrain_paid_ms;
    bool has_waiting_explorer;

    /* The version that was last read page by page or in the past. */
    struct vx_doc *past;
    uint64_t past_revision;
    int64_t past_used_ms;
};

/* Finds the authority for a valid name, or starts to load it. */
enum vx_code vx_authority_get(struct vx_hub *hub, const char *name, struct vx_authority **authority,
                              struct vx_error *error);

/* loading.c: these start to load it, and to create one that is vx_is_vacant, which may have to
 * VX_WAIT. */
enum vx_code vx_authority_load(struct vx_authority *authority, struct vx_error *error);
enum vx_code vx_authority_create(struct vx_authority *authority, const struct vx_value *params,
                                 struct vx_error *error);

/* loading.c: starts to make one that is VX_MISSING unborn. */
enum vx_code vx_authority_conceive(struct vx_authority *authority, struct vx_error *error);

/* Whether no task and no uncommitted batch needs it. */
bool vx_authority_is_at_rest(const struct vx_authority *authority);

/* VX_OK if it is VX_READY, VX_WAIT while it loads, and else the reason. */
enum vx_code vx_authority_ready(const struct vx_authority *authority, struct vx_error *error);

void vx_authority_forget_past(struct vx_authority *authority);

/* Ends all its sessions, drops what they have not been sent, and has it swept. */
void vx_authority_close(struct vx_authority *authority, const struct vx_error *error);

/* The same for a fault, which it reports. */
void vx_authority_fail(struct vx_authority *authority, const struct vx_error *error);

/* Lets the sessions that had to wait try again, in their order. */
void vx_authority_resume(struct vx_authority *authority);

/* recovery.c: after a failed save, the document takes no edits until its files take a write. */
void vx_note_failed_save(struct vx_authority *authority);
bool vx_can_write(const struct vx_authority *authority);

/* For the journal. */
void vx_authority_close_batch(struct vx_authority *authority);
void vx_authority_committed(struct vx_authority *authority);

/* For the hub. The sweep frees an authority that is done. */
void vx_authority_tick(struct vx_authority *authority, int64_t now_ms);
void vx_authority_sweep(struct vx_authority *authority);
