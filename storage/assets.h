/* The assets of documents, in the index. "doc/store.h" has the contracts of the store's calls.
 *
 * A row in `assets` gives a document the content with that hash, whose `pieces` all documents
 * share. So a fork copies no image. Pieces are written and removed a few at a time, so that edits
 * are committed in between, and count only once a row names them.
 */
#pragma once

#include "storage/folder.h"

struct vx_asset vx_describe_asset(struct vx_str bytes);
enum vx_code vx_store_put_asset(struct vx_stored *stored, struct vx_str bytes,
                                struct vx_asset *asset, struct vx_error *error);
enum vx_code vx_store_get_asset(struct vx_stored *stored, const char *hash, struct vx_buf *bytes,
                                struct vx_error *error);
enum vx_code vx_store_list_assets(struct vx_stored *stored, struct vx_buf *assets,
                                  struct vx_error *error);
enum vx_code vx_store_drop_asset(struct vx_stored *stored, struct vx_asset *asset,
                                 struct vx_error *error);

/* Within a transaction: gives the document `to` the assets of `from`. */
enum vx_code vx_share_assets(struct vx_db *db, uint64_t from, uint64_t to, struct vx_error *error);

/* Within a transaction: gives a new document an asset of one piece. */
enum vx_code vx_add_small_asset(struct vx_db *db, uint64_t doc, struct vx_str bytes,
                                struct vx_error *error);

/* Removes the pieces that no document has. */
enum vx_code vx_sweep_assets(struct vx_folder *folder, struct vx_error *error);

/* Reads all of a document's assets, and fails at the first that does not have its hash. */
enum vx_code vx_check_assets(struct vx_db *db, uint64_t doc, struct vx_work *work);
