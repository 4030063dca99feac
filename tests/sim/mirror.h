/* A replica that is built from the server's messages, as docs/protocol.md describes them. */
#pragma once

#include "support/document.h"

struct mirror {
    struct document document;
    uint64_t revision;
    bool synced;       /* It awaits no chunks. */
    bool awaits_state; /* After a `reset`. */
    bool awaits_more;  /* Of a state. */
};

void mirror_state(struct mirror *mirror, const struct vx_value *message);
void mirror_chunks(struct mirror *mirror, const struct vx_value *message);
void mirror_revisions(struct mirror *mirror, const struct vx_value *message);
