/* A document in a store of its own, in a scratch folder. */
#pragma once

#include "doc/store.h"
#include "support/document.h"
#include "support/folder.h"

struct saved {
    struct vx_path folder;
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    struct vx_path region; /* The document's first region file. */
    size_t cache_bytes;
    struct vx_store *store;
    struct vx_stored *stored;
    struct vx_head head;
    struct document document;
    uint64_t revision; /* Of the last save. */
    struct vx_error error;
};

/* For cmocka: each test gets a new `saved`, whose document is open and empty. */
extern struct saved saved;
int saved_set_up(void **state);
int saved_tear_down(void **state);
#define SAVED_TEST(name) cmocka_unit_test_setup_teardown(name, saved_set_up, saved_tear_down)

/* Goes on with a new, empty document in the same store. */
void saved_begin(const char *name);

/* Commits the write, for this document. */
enum vx_code saved_commit(struct vx_write write);
/* Saves the document as the next revision, and lets go of its memory. */
void saved_save(void);
void saved_close(void);
/* Starts over from the disk, with the last version that was saved. */
enum vx_code saved_try_reopen(void);
void saved_reopen(void);
/* Runs SQL on the index behind the store's back. */
void saved_tamper(const char *sql);
size_t saved_region_size(void);
