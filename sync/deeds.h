/* What a submit can do besides applying commands: each deed needs the log or a stage, runs on a
 * worker, and goes out as its effects. */
#pragma once

#include "doc/carry.h"
#include "doc/store.h"
#include "sync/host.h"

enum vx_deed {
    VX_EDIT,
    VX_UNDO,
    VX_REDO,
    VX_RESTORE,
    VX_REVERT,
    VX_ROLL_BACK,
    VX_PUBLISH, /* A stage. It is no command. */
};

extern const struct vx_deed_traits {
    const char *action;
    enum vx_role role;
} vx_deeds[];

/* By the submit's only command. */
enum vx_deed vx_deed_of(const struct vx_value *fields);
enum vx_deed vx_deed_of_command(const struct vx_value *command);

struct vx_errand {
    enum vx_deed deed;
    const struct vx_value *command;
    struct vx_stored *stored;
    /* The revision that it is about. An undo or a redo takes back the step that ends there, and
     * leaves the revision below that. */
    uint64_t revision;
    uint64_t floor;      /* The log begins after this one, */
    uint64_t latest;     /* and is durable up to this one. */
    int64_t retained_ms; /* The retention prunes nothing from this time on. */
    struct vx_doc *stage_base, *stage_doc;
    bool is_by_admin;

    bool needed_admin; /* Afterwards: by its deed, or by what it took back. */
};

/* Does it to `carry->doc`. Blocks. */
enum vx_code vx_run_errand(struct vx_errand *errand, struct vx_carry *carry);
