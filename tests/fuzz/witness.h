/* A replica of the desk's document, which fails the test if it diverges or meets a breach. */
#pragma once

#include "desk.h"
#include "sync/replica/replica.h"

struct witness {
    struct vx_replica *replica;
    struct connection connection;
    uint32_t number;    /* Of the connection that it wants, or 0. */
    uint32_t connected; /* That of the session. */
    int64_t now_ms;
    struct vx_buf *heard; /* Takes the server's frames, unless it is NULL. */
};

void witness_start(struct witness *witness, struct vx_area area, struct vx_buf *heard);
void witness_free(struct witness *witness);

/* Passes frames both ways until none is left. False if there was none. */
bool witness_exchange(struct witness *witness);
void witness_hang_up(struct witness *witness);

/* Lets it reconnect and have its digest checked. False if it has stopped. */
bool witness_check(struct witness *witness);
