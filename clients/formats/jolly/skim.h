/* Cuts a JSON file into pieces without decoding or holding it. Decoded whole, a world would take
 * thirty times the memory of its file. The pieces are checked only when they are decoded. */
#pragma once

#include "formats/job.h"
#include "formats/window.h"

/* Bytes of the file. It is empty for a value that is absent or null. */
struct vx_span {
    uint64_t from, to;
};

static inline uint64_t vx_span_size(struct vx_span span)
{
    return span.to - span.from;
}

/* A place in the file. Set the first three. */
struct vx_skim {
    struct vx_window window;
    struct vx_job *job; /* Is told how far it has come through `span`. */
    struct vx_error *error;
    struct vx_span span;
    uint64_t at;
    struct vx_str rest;   /* What the window has from `at` on. */
    enum vx_code fault;   /* Of a read. The file seems to end there. */
    struct vx_buf key;    /* The last, with its quotes. */
    size_t decoded_bytes; /* By vx_skim_object. */
};

/* An object or an array that a skim is in. */
struct vx_nest {
    char closer;
    bool has_begun;
};

void vx_skim_seek(struct vx_skim *skim, struct vx_span span);
void vx_skim_close(struct vx_skim *skim);

/* The next character that is no white space, or NUL at the end. */
char vx_skim_peek(struct vx_skim *skim);

/* `opener` is '{' or '['. */
enum vx_code vx_skim_enter(struct vx_skim *skim, char opener, struct vx_nest *nest);

/* Goes to the next value, which the caller must then get past; or leaves the nest with VX_STOP. */
enum vx_code vx_skim_next(struct vx_skim *skim, struct vx_nest *nest);

/* Without its quotes, and with its escapes. */
static inline struct vx_str vx_skim_key(const struct vx_skim *skim)
{
    return (struct vx_str){skim->key.bytes + 1, skim->key.size - 2};
}

/* Gives a value's text, unless it is absurdly large. That is valid until the next call. */
enum vx_code vx_skim_take(struct vx_skim *skim, struct vx_str *text);

enum vx_code vx_skim_pass(struct vx_skim *skim);

/* Fails unless the file ends here. */
enum vx_code vx_skim_end(struct vx_skim *skim);

enum vx_code vx_skim_decode(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error);

struct vx_large_field {
    const char *name;
    enum vx_code (*pass)(struct vx_skim *skim);
};

/* Decodes an object but for the fields in `large`, which ends without a name. Of each of those it
 * gives the span. */
enum vx_code vx_skim_object(struct vx_skim *skim, const struct vx_large_field *large,
                            struct vx_span *spans, struct vx_arena *arena, struct vx_value *object);
