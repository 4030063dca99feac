/* A document that is driven the way a peer drives it: by commands and requests. */
#pragma once

#include "doc/apply.h"
#include "doc/query.h"
#include "support/text.h"

struct document {
    struct vx_doc *doc;
    struct vx_source *source;
    int64_t budget_ns; /* For each submit and request. */
    struct vx_error error;
    struct vx_change change; /* Of the last submit. */

    struct vx_buf result; /* These hold the last answer. */
    struct vx_arena arena;
    struct vx_value answer;
};

struct document document_new(void);
/* Shares all parts with `original`, as a frozen version does. */
struct document document_copy(const struct document *original);
void document_free(struct document *document);
struct vx_work work_on(struct document *document);

enum vx_code apply_values(struct document *document, const struct vx_value *commands, size_t count);
/* The text is commands with commas between them. */
PRINTS_AT(2) enum vx_code try_submit(struct document *document, const char *format, ...);
#define submit(document, ...) assert_ok(try_submit(document, __VA_ARGS__), &(document)->error)
/* The last submit's commands as applied: an array that lasts until the next request or submit. */
const struct vx_value *as_applied(struct document *document);

/* The text is the fields of `params`. The result is left in `answer`. */
PRINTS_AT(3)
enum vx_code try_ask(struct document *document, vx_reader *reader, const char *format, ...);
#define ask(document, ...) assert_ok(try_ask(document, __VA_ARGS__), &(document)->error)
/* Of the whole document, whatever its budget. */
uint64_t digest_of(struct document *document);
/* Of a version without stubs. NULL is the area "all". */
uint64_t digest_in(const struct vx_doc *doc, const struct vx_area *area);

/* Formats of commands. */
#define COMMAND(action, layer, metadata)                                                           \
    "{'action':'" action "','layerId':'" layer "','metadata':{" metadata "}}"
#define UNDO "{'action':'undo'}"
#define REDO "{'action':'redo'}"
#define ADD_LAYER(layer) COMMAND("added", layer, "'name':'" layer "'")
