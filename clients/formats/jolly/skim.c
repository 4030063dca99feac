#include "formats/jolly/skim.h"

#include <sys/param.h>

#include "sync/json.h"

enum {
    MAX_DECODED_BYTES = 64 << 20,
    QUOTED_BYTES = 16,
};

static bool is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

/* Says whether `rest` now has that many bytes. */
static bool refill(struct vx_skim *skim, size_t wanted)
{
    skim->rest = vx_str("");
    if (skim->fault == VX_OK)
        skim->fault = vx_job_progress(skim->job, skim->at - skim->span.from,
                                      vx_span_size(skim->span), skim->error);
    if (skim->fault == VX_OK)
        skim->fault = vx_window_view(&skim->window, skim->at, wanted, &skim->rest, skim->error);
    return skim->rest.size >= wanted;
}

static void advance(struct vx_skim *skim, size_t size)
{
    skim->at += size;
    skim->rest = (struct vx_str){skim->rest.bytes + size, skim->rest.size - size};
}

void vx_skim_seek(struct vx_skim *skim, struct vx_span span)
{
    skim->span = span;
    skim->at = span.from;
    skim->rest = vx_str("");
}

void vx_skim_close(struct vx_skim *skim)
{
    vx_window_close(&skim->window);
    vx_buf_free(&skim->key);
}

static inline char peek(struct vx_skim *skim)
{
    for (; skim->rest.size || refill(skim, 1); advance(skim, 1))
        if (!is_space(*skim->rest.bytes))
            return *skim->rest.bytes;
    return '\0';
}

char vx_skim_peek(struct vx_skim *skim)
{
    return peek(skim);
}

static inline bool accept(struct vx_skim *skim, char character)
{
    bool is_there = peek(skim) == character;
    advance(skim, is_there);
    return is_there;
}

static enum vx_code cut_short(const struct vx_skim *skim)
{
    return skim->fault != VX_OK ? skim->fault
                                : vx_fail(skim->error, VX_INVALID, "the JSON is cut short");
}

static enum vx_code expected(struct vx_skim *skim, const char *what)
{
    refill(skim, QUOTED_BYTES);
    if (!skim->rest.size)
        return cut_short(skim);
    return vx_fail(skim->error, VX_INVALID, "bad JSON: expected %s at `%.*s`", what,
                   (int)MIN(skim->rest.size, QUOTED_BYTES), skim->rest.bytes);
}

static enum vx_code too_large(struct vx_error *error, const char *what)
{
    return vx_fail(error, VX_TOO_LARGE, "%s more than %d MiB", what, MAX_DECODED_BYTES >> 20);
}

/* How far into a value a look has come. */
struct gauge {
    size_t at; /* After a backslash it may lie beyond the text. */
    size_t depth;
    bool in_string;
};

/* Goes on to the value's end, which is before a comma, a colon or a closing bracket. Says whether
 * that is in the text. */
static inline bool measure(struct gauge *gauge, struct vx_str text)
{
    static const bool matters[256] = {['"'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1};
    size_t at = gauge->at, depth = gauge->depth;
    bool in_string = gauge->in_string;
    for (; at < text.size; at++) {
        char character = text.bytes[at];
        if (in_string || character == '"') {
            for (at += !in_string; at < text.size && text.bytes[at] != '"'; at++)
                at += text.bytes[at] == '\\';
            if ((in_string = at >= text.size))
                break;
        } else if (!matters[(uint8_t)character]) {
            if (!depth && (character == ',' || character == ':' || is_space(character)))
                break;
        } else if (character == '[' || character == '{') {
            depth++;
        } else if (!depth--) {
            break;
        }
    }
    *gauge = (struct gauge){at, depth, in_string};
    return at < text.size;
}

enum vx_code vx_skim_take(struct vx_skim *skim, struct vx_str *text)
{
    struct gauge gauge = {0};
    peek(skim);
    while (!measure(&gauge, skim->rest)) {
        size_t had = skim->rest.size;
        if (had > MAX_DECODED_BYTES)
            return too_large(skim->error, "it takes");
        refill(skim, MIN(2 * had, MAX_DECODED_BYTES) + 1);
        if (skim->rest.size <= had)
            return cut_short(skim);
    }
    *text = (struct vx_str){skim->rest.bytes, gauge.at};
    advance(skim, gauge.at);
    return text->size ? VX_OK : expected(skim, "a value");
}

enum vx_code vx_skim_pass(struct vx_skim *skim)
{
    struct gauge gauge = {0};
    peek(skim);
    uint64_t start = skim->at;
    while (!measure(&gauge, skim->rest)) {
        gauge.at -= skim->rest.size;
        advance(skim, skim->rest.size);
        if (!refill(skim, 1))
            return cut_short(skim);
    }
    advance(skim, gauge.at);
    return skim->at > start ? VX_OK : expected(skim, "a value");
}

enum vx_code vx_skim_enter(struct vx_skim *skim, char opener, struct vx_nest *nest)
{
    *nest = (struct vx_nest){opener == '{' ? '}' : ']', false};
    if (accept(skim, opener))
        return VX_OK;
    return skim->rest.size ? vx_fail(skim->error, VX_INVALID, "expected %s",
                                     opener == '{' ? "an object" : "an array")
                           : cut_short(skim);
}

enum vx_code vx_skim_next(struct vx_skim *skim, struct vx_nest *nest)
{
    if (accept(skim, nest->closer))
        return VX_STOP;
    if (nest->has_begun && !accept(skim, ','))
        return expected(skim, "a comma");
    nest->has_begun = true;
    if (nest->closer == ']')
        return VX_OK;
    struct vx_str key = {0};
    if (peek(skim) != '"')
        return expected(skim, "a key");
    VX_TRY(vx_skim_take(skim, &key));
    skim->key.size = 0;
    vx_buf_append_str(&skim->key, key);
    VX_TRY(vx_buf_check(&skim->key, skim->error));
    return key.bytes[key.size - 1] == '"' && accept(skim, ':')
               ? VX_OK
               : expected(skim, "a key and a colon");
}

enum vx_code vx_skim_end(struct vx_skim *skim)
{
    peek(skim);
    return skim->rest.size ? expected(skim, "the end") : skim->fault;
}

enum vx_code vx_skim_decode(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error)
{
    struct vx_error fault;
    enum vx_code code = vx_json_parse(text, arena, value, &fault);
    if (code == VX_OK)
        return VX_OK;
    /* The byte that it names counts from the piece, and would mislead. */
    const char *cause = code == VX_INVALID ? strchr(fault.message, ':') : NULL;
    return vx_fail(error, code, "%s%s", cause ? "bad JSON" : "", cause ? cause : fault.message);
}

static enum vx_code note_large(struct vx_skim *skim, const struct vx_large_field *field,
                               struct vx_span *span)
{
    struct vx_str text = {0};
    if (vx_span_size(*span))
        return vx_fail_at(skim->error, field->name, VX_INVALID, "it is there twice");
    if (peek(skim) == 'n') {
        VX_TRY(vx_skim_take(skim, &text));
        return vx_str_is(text, "null") ? VX_OK
                                       : vx_fail_at(skim->error, field->name, VX_INVALID,
                                                    "bad JSON: `%.*s`", VX_QUOTE(text));
    }
    span->from = skim->at;
    VX_TRY(field->pass(skim));
    span->to = skim->at;
    return VX_OK;
}

static enum vx_code copy_small(struct vx_skim *skim, struct vx_buf *small)
{
    struct vx_str text = {0};
    VX_TRY(vx_skim_take(skim, &text));
    if ((skim->decoded_bytes += skim->key.size + text.size) > MAX_DECODED_BYTES)
        return too_large(skim->error, "besides voxels, palettes and templates it has");
    vx_buf_append(small, ",", small->size > 1);
    vx_buf_append_str(small, vx_buf_str(&skim->key));
    vx_buf_append(small, ":", 1);
    vx_buf_append_str(small, text);
    return VX_OK;
}

enum vx_code vx_skim_object(struct vx_skim *skim, const struct vx_large_field *large,
                            struct vx_span *spans, struct vx_arena *arena, struct vx_value *object)
{
    struct vx_nest nest;
    struct vx_buf small = {0};
    vx_buf_append(&small, "{", 1);
    enum vx_code code = vx_skim_enter(skim, '{', &nest);
    while (code == VX_OK && (code = vx_skim_next(skim, &nest)) == VX_OK) {
        size_t i = 0;
        while (large[i].name && !vx_str_is(vx_skim_key(skim), large[i].name))
            i++;
        code = large[i].name ? note_large(skim, &large[i], &spans[i]) : copy_small(skim, &small);
    }
    vx_buf_append(&small, "}", 1);
    if (code == VX_STOP && (code = vx_buf_check(&small, skim->error)) == VX_OK)
        code = vx_skim_decode(vx_buf_str(&small), arena, object, skim->error);
    vx_buf_free(&small);
    return code;
}
