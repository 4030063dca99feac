/* Saves a frozen version of a document while editing goes on. Checkpoints bound the time of a
 * recovery and the memory of unsaved chunks; durability never depends on them. */
#pragma once

#include "sync/session.h"

/* Waits for one that has all that came before the message at hand. Gives what a handler would. */
enum vx_code vx_checkpoint_await(struct vx_session *session);

/* Does nothing if one is running, if the current revision is saved, or if the disk has failed. */
void vx_checkpoint_start(struct vx_authority *authority);

/* Counts a new revision's bytes, and starts a checkpoint if they add up. */
void vx_checkpoint_count(struct vx_authority *authority, uint64_t bytes);

/* Commits a version that has been saved. */
void vx_checkpoint_record(struct vx_authority *authority, struct vx_root_row root);

/* Lets go of the memory of saved parts. */
void vx_checkpoint_settle(struct vx_authority *authority);

/* Whether so much has been written since the running checkpoint began that writers must wait. */
bool vx_checkpoint_lags(const struct vx_authority *authority);
