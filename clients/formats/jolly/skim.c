#include "formats/jolly/skim.h"

#include "sync/json.h"

enum {
    MAX_DECODED_BYTES = 64 << 20
};

static bool is_space(char character)
{
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

static struct vx_str advance(struct vx_skim *skim, size_t size)
{
    struct vx_str passed = {skim->rest.bytes, size};
    skim->rest = (struct vx_str){passed.bytes + size, skim->rest.size - size};
    while (skim->rest.size && is_space(*skim->rest.bytes))
        skim->rest = (struct vx_str){skim->rest.bytes + 1, skim->rest.size - 1};
    return passed;
}

static bool accept(struct vx_skim *skim, char character)
{
    return skim->rest.size && *skim->rest.bytes == character && advance(skim, 1).size;
}

static enum vx_code expected(const struct vx_skim *skim, const char *what, struct vx_error *error)
{
    if (!skim->rest.size)
        return vx_fail(error, VX_INVALID, "the JSON is cut short");
    return vx_fail(error, VX_INVALID, "bad JSON: expected %s at `%.*s`", what,
                   (int)(skim->rest.size < 16 ? skim->rest.size : 16), skim->rest.bytes);
}

/* The size of the value at the start, which ends before a comma, a colon or a closing bracket. */
static size_t measure(struct vx_str text)
{
    static const bool matters[256] = {['"'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1};
    size_t depth = 0, at = 0;
    for (; at < text.size; at++) {
        char character = text.bytes[at];
        if (!matters[(uint8_t)character]) {
            if (!depth && (character == ',' || character == ':' || is_space(character)))
                break;
        } else if (character == '"') {
            while (++at < text.size && text.bytes[at] != '"')
                at += text.bytes[at] == '\\';
        } else if (character == '[' || character == '{') {
            depth++;
        } else if (!depth--) {
            break;
        }
    }
    return at < text.size ? at : text.size;
}

enum vx_code vx_skim_open(struct vx_skim *skim, struct vx_str text, char opener,
                          struct vx_error *error)
{
    *skim = (struct vx_skim){text, opener == '{' ? '}' : ']', false};
    advance(skim, 0);
    return accept(skim, opener) ? VX_OK
                                : vx_fail(error, VX_INVALID, "expected %s",
                                          opener == '{' ? "an object" : "an array");
}

enum vx_code vx_skim_next(struct vx_skim *skim, struct vx_str *key, struct vx_str *value,
                          struct vx_error *error)
{
    if (accept(skim, skim->closer))
        return skim->rest.size ? expected(skim, "the end", error) : VX_STOP;
    if (skim->has_begun && !accept(skim, ','))
        return expected(skim, "a comma", error);
    skim->has_begun = true;
    if (skim->closer == '}') {
        size_t size = measure(skim->rest);
        if (size < 2 || skim->rest.bytes[0] != '"' || skim->rest.bytes[size - 1] != '"')
            return expected(size == skim->rest.size ? &(struct vx_skim){0} : skim, "a key", error);
        *key = (struct vx_str){advance(skim, size).bytes + 1, size - 2};
        if (!accept(skim, ':'))
            return expected(skim, "a colon", error);
    }
    *value = advance(skim, measure(skim->rest));
    return value->size && skim->rest.size ? VX_OK : expected(skim, "a value", error);
}

enum vx_code vx_skim_items(struct vx_str text, struct vx_buf *items, struct vx_error *error)
{
    struct vx_skim skim;
    struct vx_str key, item;
    enum vx_code code = vx_skim_open(&skim, text, '[', error);
    while (code == VX_OK && (code = vx_skim_next(&skim, &key, &item, error)) == VX_OK)
        vx_buf_append(items, &item, sizeof item);
    return code == VX_STOP ? vx_buf_check(items, error) : code;
}

enum vx_code vx_skim_decode(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                            struct vx_error *error)
{
    if (text.size > MAX_DECODED_BYTES)
        return vx_fail(error, VX_TOO_LARGE, "it takes more than %d MiB", MAX_DECODED_BYTES >> 20);
    struct vx_error fault;
    enum vx_code code = vx_json_parse(text, arena, value, &fault);
    if (code == VX_OK)
        return VX_OK;
    /* The byte that it names counts from the piece, and would mislead. */
    const char *cause = code == VX_INVALID ? strchr(fault.message, ':') : NULL;
    return vx_fail(error, code, "%s%s", cause ? "bad JSON" : "", cause ? cause : fault.message);
}

enum vx_code vx_skim_object(struct vx_str text, const char *const *large, struct vx_str *texts,
                            struct vx_arena *arena, struct vx_value *object, struct vx_error *error)
{
    struct vx_skim skim;
    struct vx_str key = {0}, value = {0};
    struct vx_buf small = {0};
    vx_buf_append(&small, "{", 1);
    enum vx_code code = vx_skim_open(&skim, text, '{', error);
    while (code == VX_OK && (code = vx_skim_next(&skim, &key, &value, error)) == VX_OK) {
        size_t i = 0;
        while (large[i] && !vx_str_is(key, large[i]))
            i++;
        if (large[i] && texts[i].size) {
            code = vx_fail_at(error, large[i], VX_INVALID, "it is there twice");
        } else if (large[i]) {
            texts[i] = vx_str_is(value, "null") ? (struct vx_str){0} : value;
        } else {
            vx_buf_append(&small, ",", small.size > 1);
            vx_buf_append(&small, key.bytes - 1,
                          (size_t)(value.bytes + value.size - key.bytes) + 1);
        }
    }
    vx_buf_append(&small, "}", 1);
    if (code == VX_STOP && (code = vx_buf_check(&small, error)) == VX_OK)
        code = vx_skim_decode(vx_buf_str(&small), arena, object, error);
    vx_buf_free(&small);
    return code;
}
