#include "daemon/transfer_query.h"

#include <limits.h>
#include <stdio.h>

enum {
    IN = 1,
    OUT = 2,
    FIELD_BYTES = 512,
};

/* No option that names a file is among them: that would be the server's. */
static const struct {
    const char *name;
    unsigned ways;
} keys[] = {{"format", IN | OUT}, {"dimension", IN | OUT},
            {"name", IN},         {"position", IN},
            {"template", IN},     {"at", OUT},
            {"min", OUT},         {"max", OUT},
            {"layer", OUT},       {"view", OUT}};

static const struct output {
    const char *format, *extension, *type;
} outputs[] = {
    {"vox", "vox", "application/octet-stream"},     {"jolly", "json", "application/json"},
    {"gltf", "glb", "model/gltf-binary"},           {"png", "png", "image/png"},
    {"mca", "mca", "application/octet-stream"},     {"schem", "schem", "application/octet-stream"},
    {"schem2", "schem", "application/octet-stream"}};

static enum vx_code add(struct vx_transfer_query *query, const char *start, const char *rest,
                        struct vx_error *error)
{
    char text[2 * FIELD_BYTES];
    snprintf(text, sizeof text, "%s%s", start, rest);
    char *copy = (char *)vx_arena_copy(&query->arena, vx_str(text)).bytes;
    query->arguments[query->count++] = copy;
    return copy ? VX_OK : vx_out_of_memory(error);
}

struct chosen {
    unsigned keys; /* A bit for each that has come. */
    char file[FIELD_BYTES];
    const struct output *output;
};

static enum vx_code read_field(struct vx_transfer_query *query, const char *field, unsigned way,
                               struct chosen *chosen, struct vx_error *error)
{
    struct vx_str key = {field, strcspn(field, "=")};
    const char *value = field + key.size + (field[key.size] == '=');
    size_t row = 0;
    while (row < sizeof keys / sizeof *keys &&
           !(keys[row].ways & way && vx_str_is(key, keys[row].name)))
        row++;
    if (row == sizeof keys / sizeof *keys || chosen->keys >> row & 1)
        return vx_fail(error, VX_INVALID, "the query's \"%.*s\" is unknown or repeated",
                       VX_QUOTE(key));
    chosen->keys |= 1U << row;
    if (vx_str_is(key, "name")) {
        if (!value[strspn(value, ".")] || strchr(value, '/') || strlen(value) > NAME_MAX)
            return vx_fail_at(error, "name", VX_INVALID,
                              "expected a file's name of up to %d bytes, with no slash", NAME_MAX);
        snprintf(chosen->file, sizeof chosen->file, "%s", value);
        return VX_OK;
    }
    if (vx_str_is(key, "template")) {
        if (!*value || strcmp(value, "true") == 0 || strcmp(value, "1") == 0)
            return add(query, "--template", "", error);
        if (strcmp(value, "false") == 0 || strcmp(value, "0") == 0)
            return VX_OK;
        return vx_fail_at(error, "template", VX_INVALID, "expected true or false");
    }
    for (size_t i = 0; vx_str_is(key, "format") && i < sizeof outputs / sizeof *outputs; i++)
        if (strcmp(value, outputs[i].format) == 0 ||
            (!chosen->output && strcmp(value, outputs[i].extension) == 0))
            chosen->output = &outputs[i];
    /* In one piece with its value, so that this cannot pass for another option. */
    char option[32];
    snprintf(option, sizeof option, "--%s=", keys[row].name);
    return add(query, option, value, error);
}

enum vx_code vx_transfer_query_read(struct vx_transfer_query *query, struct lws *wsi,
                                    bool is_import, const char *document, struct vx_error *error)
{
    struct chosen chosen = {0};
    snprintf(chosen.file, sizeof chosen.file, "%s", document);
    VX_TRY(add(query, "voxsync", "", error));
    VX_TRY(add(query, is_import ? "import" : "export", "", error));
    VX_TRY(add(query, "--json", "", error));
    VX_TRY(add(query, "--timeout=0", "", error));
    for (int i = 0; lws_hdr_fragment_length(wsi, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        char field[FIELD_BYTES];
        if (lws_hdr_copy_fragment(wsi, field, sizeof field, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            return vx_fail(error, VX_INVALID, "a field of the query is longer than %d bytes",
                           FIELD_BYTES - 1);
        VX_TRY(read_field(query, field, is_import ? IN : OUT, &chosen, error));
    }
    if (!is_import) {
        if (!chosen.output)
            return vx_fail_at(error, "format", VX_INVALID,
                              "expected vox, jolly, gltf, png, mca, schem or schem2");
        snprintf(chosen.file, sizeof chosen.file, "%s.%s", document, chosen.output->extension);
        query->type = chosen.output->type;
    }
    VX_TRY(add(query, "--", "", error));
    VX_TRY(add(query, document, "", error));
    VX_TRY(add(query, chosen.file, "", error));
    query->file = query->arguments[query->count - 1];
    return VX_OK;
}

void vx_transfer_query_reword(struct vx_error *error)
{
    for (char *at = error->message; (at = strstr(at, "--")); at++) {
        struct vx_str word = {at + 2, strspn(at + 2, "abcdefghijklmnopqrstuvwxyz")};
        for (size_t row = 0; row < sizeof keys / sizeof *keys; row++)
            if (vx_str_is(word, keys[row].name) && (at == error->message || at[-1] == ' ')) {
                memmove(at, word.bytes, strlen(word.bytes) + 1);
                break;
            }
    }
}
