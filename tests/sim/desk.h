/* A hub on a real store, which is called as over HTTP and answers before the call returns. */
#pragma once

#include "host.h"
#include "support/document.h"
#include "support/folder.h"

struct desk {
    struct random random;
    struct host host;
    struct vx_path folder;
    const char *doc; /* The one that calls go to. */
    struct vx_store *store;
    struct vx_hub *hub;
    struct vx_arena arena;
    struct vx_value answer; /* Of the last call. */
    struct vx_error error;
};

/* For cmocka: each test gets a new `desk`, with an empty document. */
extern struct desk desk;
int desk_set_up(void **state);
int desk_tear_down(void **state);
#define DESK_TEST(name) cmocka_unit_test_setup_teardown(name, desk_set_up, desk_tear_down)

/* Starts over with an empty document. */
void desk_clear(void);
/* Opens `folder` and starts a hub on it. */
enum vx_code desk_start(void);
void desk_stop(bool crashes);
/* Starts a new hub on the same folder. After a crash, it has to replay the log. */
void desk_restart(bool crashes);
/* A crash that leaves the store open, which is quicker. */
void desk_crash_hub(void);

/* The text is the fields of `params`, and may point into the last answer. */
PRINTS_AT(3) enum vx_code try_call(const char *user, const char *method, const char *format, ...);
#define call(...) assert_ok(try_call(__VA_ARGS__), &desk.error)

/* The `params` are JSON. */
void call_admin(const char *user, const char *method, const char *params);

enum vx_code try_upload(const char *user, struct vx_str image);
/* Appends to `image`. */
enum vx_code try_download(const char *user, const char *hash, struct vx_buf *image);

#define COMMANDS(text) "'commands':[" text "]"

/* Opens a socket's session, which the caller closes. */
struct vx_session *desk_greet(struct connection *connection, const char *area);
/* Sets a new cell of the layer "a" in each of `count` revisions, a multiple of 256. They come over
 * a socket, so that they share a few commits. */
void desk_edit_quickly(unsigned count);

uint64_t desk_digest(void);
/* The document is as these commands would make a new one. */
void assert_desk_holds(const char *commands);
