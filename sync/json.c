#include "sync/json.h"

#include <stdlib.h>

#include <jansson.h>
#include <openssl/evp.h>

enum {
    MAX_CONTAINERS = 1000000
};

struct import {
    struct vx_arena *arena;
    struct vx_error *error;
};

static enum vx_code too_deep(struct vx_error *error)
{
    return vx_fail(error, VX_TOO_LARGE, "nested more than %d deep", VX_MAX_NESTING);
}

static enum vx_code import_string(struct import *import, struct vx_str text, struct vx_value *out)
{
    *out = (struct vx_value){VX_STR, (uint32_t)text.size,
                             .bytes = vx_arena_copy(import->arena, text).bytes};
    return out->bytes ? VX_OK : vx_out_of_memory(import->error);
}

static enum vx_code import_value(struct import *import, json_t *json, unsigned depth,
                                 struct vx_value *out);

static enum vx_code import_container(struct import *import, json_t *json, unsigned depth,
                                     struct vx_value *out)
{
    if (depth == VX_MAX_NESTING)
        return too_deep(import->error);
    bool is_map = json_is_object(json);
    size_t size = is_map ? json_object_size(json) : json_array_size(json);
    struct vx_value *next = vx_arena_alloc(import->arena, (is_map ? 2 : 1) * size * sizeof *next);
    if (!next)
        return vx_out_of_memory(import->error);
    *out = (struct vx_value){is_map ? VX_MAP : VX_ARRAY, (uint32_t)size, .items = next};

    struct vx_str key;
    json_t *item;
    json_object_keylen_foreach(json, key.bytes, key.size, item) {
        VX_TRY(import_string(import, key, next++));
        VX_TRY(import_value(import, item, depth + 1, next++));
    }
    size_t i;
    json_array_foreach(json, i, item)
        VX_TRY(import_value(import, item, depth + 1, next++));
    return VX_OK;
}

static enum vx_code import_value(struct import *import, json_t *json, unsigned depth,
                                 struct vx_value *out)
{
    if (json_is_object(json) || json_is_array(json))
        return import_container(import, json, depth, out);
    if (json_is_string(json))
        return import_string(
            import, (struct vx_str){json_string_value(json), json_string_length(json)}, out);
    if (json_is_integer(json))
        *out = (struct vx_value){VX_INT, .integer = json_integer_value(json)};
    else if (json_is_real(json))
        *out = vx_value_number(json_real_value(json));
    else
        *out =
            (struct vx_value){json_is_null(json) ? VX_NIL : VX_BOOL, .boolean = json_is_true(json)};
    return VX_OK;
}

/* jansson takes some 200 bytes for each, however short it is in the text. */
static bool has_too_many_containers(struct vx_str text)
{
    size_t count = 0;
    bool in_string = false;
    for (size_t i = 0; text.size > MAX_CONTAINERS && i < text.size; i++) {
        char character = text.bytes[i];
        i += in_string && character == '\\';
        in_string ^= character == '"';
        count += !in_string && (character == '{' || character == '[');
    }
    return count > MAX_CONTAINERS;
}

static json_t *load(struct vx_str text, json_error_t *fault)
{
    size_t mark = text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const char *start = text.size ? text.bytes + mark : "";
    size_t flags = JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL;
    json_t *json = json_loadb(start, text.size - mark, flags, fault);
    /* JavaScript writes numbers up to 1e21 without an exponent. */
    if (!json && json_error_code(fault) == json_error_numeric_overflow)
        json = json_loadb(start, text.size - mark, flags | JSON_DECODE_INT_AS_REAL, fault);
    return json;
}

enum vx_code vx_json_parse(struct vx_str text, struct vx_arena *arena, struct vx_value *value,
                           struct vx_error *error)
{
    if (has_too_many_containers(text))
        return vx_fail(error, VX_TOO_LARGE, "more than %d objects and arrays", MAX_CONTAINERS);
    json_error_t fault;
    json_t *json = load(text, &fault);
    if (!json && json_error_code(&fault) == json_error_stack_overflow)
        return too_deep(error);
    if (!json && json_error_code(&fault) == json_error_out_of_memory)
        return vx_out_of_memory(error);
    if (!json)
        return vx_fail(error, VX_INVALID, "bad JSON at byte %d: %s", fault.position, fault.text);
    enum vx_code code = import_value(&(struct import){arena, error}, json, 0, value);
    json_decref(json);
    return code;
}

static json_t *export_bytes(const struct vx_value *value)
{
    unsigned char *text = malloc(((size_t)value->size + 2) / 3 * 4 + 1);
    if (!text)
        return NULL;
    EVP_EncodeBlock(text, (const unsigned char *)value->bytes, (int)value->size);
    json_t *json = json_string_nocheck((const char *)text);
    free(text);
    return json;
}

static json_t *export_value(const struct vx_value *value);

static json_t *export_container(const struct vx_value *value)
{
    json_t *json = value->type == VX_MAP ? json_object() : json_array();
    for (size_t i = 0; json && i < value->size; i++) {
        const struct vx_value *item = &value->items[value->type == VX_MAP ? 2 * i : i];
        if (value->type == VX_MAP ? json_object_setn_new_nocheck(json, item->bytes, item->size,
                                                                 export_value(item + 1))
                                  : json_array_append_new(json, export_value(item))) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

static json_t *export_value(const struct vx_value *value)
{
    switch (value->type) {
    case VX_NIL:
        return json_null();
    case VX_BOOL:
        return json_boolean(value->boolean);
    case VX_INT:
        return json_integer(value->integer);
    case VX_REAL:
        return json_real(value->real);
    case VX_STR:
        return json_stringn_nocheck(value->bytes, value->size);
    case VX_BIN:
        return export_bytes(value);
    default:
        return export_container(value);
    }
}

static int append_text(const char *text, size_t size, void *out)
{
    vx_buf_append(out, text, size);
    return 0;
}

void vx_put_json(struct vx_buf *out, const struct vx_value *value)
{
    json_t *json = export_value(value);
    if (!json || json_dump_callback(json, append_text, out, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        out->failed = true;
    json_decref(json);
}

void vx_put_json_of(struct vx_buf *out, struct vx_str msgpack)
{
    struct vx_arena arena = {0};
    struct vx_value value;
    struct vx_error error;
    if (vx_value_parse(msgpack, &arena, &value, &error) == VX_OK)
        vx_put_json(out, &value);
    else
        out->failed = true;
    vx_arena_free(&arena);
}
