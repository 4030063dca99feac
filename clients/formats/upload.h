/* Sends commands and chunks to a stage, in their order, on a thread of its own. A caller waits
 * while half a megabyte is unsent. After a failure every call fails in the same way. */
#pragma once

#include "doc/chunk.h"
#include "formats/job.h"

/* `stage` must outlive it. NULL if memory ran out. */
struct vx_upload *vx_upload_new(struct vx_job *job, struct vx_str stage);

/* Drops what is unsent. `upload` may be NULL. */
void vx_upload_free(struct vx_upload *upload);

/* `command` is MessagePack. */
enum vx_code vx_upload_command(struct vx_upload *upload, const struct vx_buf *command,
                               struct vx_error *error);

/* Compresses on the calling thread. `layer_id` must outlive the upload. */
enum vx_code vx_upload_chunk(struct vx_upload *upload, const char *layer_id, struct vx_point key,
                             const struct vx_chunk *chunk, struct vx_error *error);

/* Waits until the server has taken everything. */
enum vx_code vx_upload_drain(struct vx_upload *upload, struct vx_error *error);
