/* A file is "VOX ", a version, and chunks: four letters, the size of the content, the size of the
 * children, and those two. All are children of MAIN. Numbers have 32 bits and are little-endian. */
#include "formats/vox/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "doc/bytes.h"
#include "formats/files.h"

enum {
    MAX_MODEL_EDGE = 2048,        /* Other programs write sizes past what a byte can address. */
    MAX_ENTRIES = 1 << 20,        /* Models, nodes or layers. */
    MAX_CHILDREN = 1 << 21,       /* Of all nodes. */
    MAX_DECODED_BYTES = 32 << 20, /* Of a chunk. */
};

/* Past the end it gives zeros, so that a chunk is checked once, when it has been read. */
struct cursor {
    struct vx_str rest;
    bool ran_out;
};

static struct vx_str take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->rest.size) {
        *cursor = (struct cursor){.rest = vx_str(""), .ran_out = true};
        return cursor->rest;
    }
    struct vx_str taken = {cursor->rest.bytes, size};
    cursor->rest = (struct vx_str){taken.bytes + size, cursor->rest.size - size};
    return taken;
}

static uint32_t take_count(struct cursor *cursor)
{
    struct vx_str bytes = take(cursor, 4);
    return vx_read_le(bytes.bytes, bytes.size);
}

static int32_t take_int(struct cursor *cursor)
{
    return (int32_t)take_count(cursor);
}

static struct vx_str take_string(struct cursor *cursor)
{
    return take(cursor, take_count(cursor));
}

/* Gives a cursor at the dictionary, for look_up. */
static struct cursor take_dictionary(struct cursor *cursor)
{
    struct cursor start = *cursor;
    for (uint64_t left = 2ULL * take_count(cursor); left && !cursor->ran_out; left--)
        take_string(cursor);
    return start;
}

static struct vx_str look_up(struct cursor dictionary, const char *name)
{
    for (uint32_t left = take_count(&dictionary); left && !dictionary.ran_out; left--) {
        struct vx_str key = take_string(&dictionary), value = take_string(&dictionary);
        if (vx_str_is(key, name))
            return value;
    }
    return vx_str("");
}

/* Says whether there are `count` numbers. */
static bool look_up_numbers(struct cursor dictionary, const char *name, double *numbers, int count)
{
    char text[128], *at = text, *end = NULL;
    snprintf(text, sizeof text, "%.*s", VX_QUOTE(look_up(dictionary, name)));
    for (int i = 0; i < count; i++, at = end) {
        double number = strtod(at, &end);
        if (end == at || !isfinite(number))
            return false;
        numbers[i] = number;
    }
    return true;
}

static bool is_hidden(struct cursor dictionary)
{
    struct vx_str value = look_up(dictionary, "_hidden");
    return vx_str_is(value, "1") || vx_str_is(value, "true");
}

struct parser {
    struct vx_vox_file *file;
    struct vx_window *window;
    /* The content of the chunk at hand: where it lies, and as much as its reader needs. */
    uint64_t offset, size_bytes;
    struct cursor in;
    uint32_t children;
    bool has_size;
    struct vx_point size;
    struct vx_error *error;
};

static enum vx_code enlist(struct parser *parser, struct vx_buf *list, const void *item,
                           size_t size)
{
    if (list->size / size == MAX_ENTRIES)
        return vx_fail(parser->error, VX_TOO_LARGE, "there are more than %d of its kind",
                       MAX_ENTRIES);
    vx_buf_append(list, item, size);
    return vx_buf_check(list, parser->error);
}

static enum vx_code read_size(struct parser *parser)
{
    uint32_t x = take_count(&parser->in), y = take_count(&parser->in), z = take_count(&parser->in);
    if (x > MAX_MODEL_EDGE || y > MAX_MODEL_EDGE || z > MAX_MODEL_EDGE)
        return vx_fail(parser->error, VX_TOO_LARGE, "a model cannot be %u x %u x %u", x, y, z);
    parser->size = (struct vx_point){(int32_t)x, (int32_t)y, (int32_t)z};
    parser->has_size = true;
    return VX_OK;
}

static enum vx_code read_voxels(struct parser *parser)
{
    if (!parser->has_size)
        return vx_fail(parser->error, VX_INVALID, "no SIZE comes before it");
    struct vx_vox_model model = {parser->size, take_count(&parser->in), parser->offset + 4};
    parser->in.ran_out |= 4 + (uint64_t)model.voxels * VX_VOX_VOXEL_BYTES > parser->size_bytes;
    return enlist(parser, &parser->file->models, &model, sizeof model);
}

static enum vx_code read_colors(struct parser *parser)
{
    struct vx_str bytes = take(&parser->in, (VX_VOX_COLORS - 1) * sizeof(struct vx_color));
    for (size_t i = 0; i < bytes.size / sizeof(struct vx_color); i++)
        memcpy(&parser->file->swatches[i + 1].color, bytes.bytes + i * sizeof(struct vx_color),
               sizeof(struct vx_color));
    return VX_OK;
}

static void set_matter(struct parser *parser, uint32_t color, enum vx_vox_matter matter,
                       double weight, double roughness)
{
    if (color >= VX_VOX_COLORS || matter == VX_VOX_DIFFUSE)
        return;
    struct vx_swatch *swatch = &parser->file->swatches[color];
    swatch->matter = (uint8_t)matter;
    swatch->weight = (uint8_t)lround(100 * fmin(fmax(weight, 0), 1));
    swatch->roughness =
        matter == VX_VOX_METAL ? (uint8_t)lround(100 * fmin(fmax(roughness, 0), 1)) : 0;
}

static enum vx_code read_material(struct parser *parser)
{
    static const struct {
        const char *type, *weight;
        enum vx_vox_matter matter;
    } types[] = {{"_metal", "_metal", VX_VOX_METAL},
                 {"_glass", "_alpha", VX_VOX_GLASS},
                 {"_glass", "_trans", VX_VOX_GLASS},
                 {"_blend", "_trans", VX_VOX_GLASS},
                 {"_emit", "_emit", VX_VOX_EMIT}};
    uint32_t color = take_count(&parser->in);
    struct cursor fields = take_dictionary(&parser->in);
    double weight = 0, roughness = 0.1;
    look_up_numbers(fields, "_weight", &weight, 1); /* Older versions have one name for all. */
    look_up_numbers(fields, "_rough", &roughness, 1);
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (!vx_str_is(look_up(fields, "_type"), types[i].type))
            continue;
        if (look_up_numbers(fields, types[i].weight, &weight, 1) ||
            strcmp(types[i].type, "_blend") != 0)
            set_matter(parser, color, types[i].matter, weight, roughness);
    }
    return VX_OK;
}

static enum vx_code read_old_material(struct parser *parser)
{
    uint32_t color = take_count(&parser->in), matter = take_count(&parser->in);
    uint32_t bits = take_count(&parser->in);
    float weight = 0;
    memcpy(&weight, &bits, sizeof weight);
    if (matter <= VX_VOX_EMIT)
        set_matter(parser, color, matter, weight, 0.1);
    return VX_OK;
}

static enum vx_code read_layer(struct parser *parser)
{
    struct vx_vox_layer layer = {.id = take_int(&parser->in)};
    struct cursor fields = take_dictionary(&parser->in);
    layer.name =
        vx_arena_copy(&parser->file->names, vx_str(vx_name_of(look_up(fields, "_name")).text));
    if (!layer.name.bytes)
        return vx_out_of_memory(parser->error);
    layer.hidden = is_hidden(fields);
    return enlist(parser, &parser->file->layers, &layer, sizeof layer);
}

/* Bits 0-1 and 2-3 give the column of the first two rows' one entry, and bits 4-6 the signs. */
static enum vx_code read_frame(struct parser *parser, struct cursor frame,
                               struct vx_vox_motion *motion)
{
    double turn = 4, offset[3] = {0};
    if ((look_up(frame, "_r").size && !look_up_numbers(frame, "_r", &turn, 1)) ||
        (look_up(frame, "_t").size && !look_up_numbers(frame, "_t", offset, 3)) || fabs(turn) > 255)
        return vx_fail(parser->error, VX_INVALID, "its rotation or translation is malformed");
    unsigned bits = (unsigned)(int)turn, columns[3] = {bits & 3, bits >> 2 & 3};
    if (columns[0] == 3 || columns[1] == 3 || columns[0] == columns[1])
        return vx_fail(parser->error, VX_INVALID, "%g is no rotation", turn);
    columns[2] = 3 - columns[0] - columns[1];
    *motion = (struct vx_vox_motion){0};
    for (unsigned row = 0; row < 3; row++) {
        if (fabs(offset[row]) > 2.0 * VX_WORLD_LIMIT)
            return vx_fail(parser->error, VX_INVALID, "it moves a model out of the world");
        motion->rows[row][columns[row]] = bits >> (4 + row) & 1 ? -1 : 1;
        motion->offset[row] = lround(offset[row]);
    }
    return VX_OK;
}

static enum vx_code begin_node(struct parser *parser, struct vx_vox_node **node)
{
    struct vx_buf *nodes = &parser->file->nodes;
    struct vx_vox_node begun = {take_int(&parser->in), .layer_id = -1, .motion = VX_VOX_STILL};
    begun.hidden = is_hidden(take_dictionary(&parser->in));
    VX_TRY(enlist(parser, nodes, &begun, sizeof begun));
    *node = VX_ITEMS(nodes, struct vx_vox_node) + VX_COUNT(nodes, struct vx_vox_node) - 1;
    return VX_OK;
}

static enum vx_code read_children(struct parser *parser, struct vx_vox_node *node, uint32_t count)
{
    for (; count && !parser->in.ran_out; count--) {
        int32_t child = take_int(&parser->in);
        if (++parser->children > MAX_CHILDREN)
            return vx_fail(parser->error, VX_TOO_LARGE, "its nodes have more than %d children",
                           MAX_CHILDREN);
        vx_buf_append(&node->children, &child, sizeof child);
        if (node->is_shape)
            take_dictionary(&parser->in);
    }
    return vx_buf_check(&node->children, parser->error);
}

static enum vx_code read_transform(struct parser *parser)
{
    struct vx_vox_node *node = NULL;
    VX_TRY(begin_node(parser, &node));
    VX_TRY(read_children(parser, node, 1));
    take_int(&parser->in); /* Reserved. */
    node->layer_id = take_int(&parser->in);
    return take_count(&parser->in) ? read_frame(parser, take_dictionary(&parser->in), &node->motion)
                                   : VX_OK;
}

static enum vx_code read_group(struct parser *parser)
{
    struct vx_vox_node *node = NULL;
    VX_TRY(begin_node(parser, &node));
    return read_children(parser, node, take_count(&parser->in));
}

static enum vx_code read_shape(struct parser *parser)
{
    struct vx_vox_node *node = NULL;
    VX_TRY(begin_node(parser, &node));
    node->is_shape = true;
    return read_children(parser, node, take_count(&parser->in));
}

static enum vx_code look(struct parser *parser, uint64_t offset, size_t size, struct cursor *cursor)
{
    *cursor = (struct cursor){0};
    VX_TRY(vx_window_view(parser->window, offset, size, &cursor->rest, parser->error));
    cursor->rest.size = MIN(cursor->rest.size, size);
    return VX_OK;
}

static enum vx_code read_chunk(struct parser *parser, struct vx_str name)
{
    static const struct {
        const char *name;
        enum vx_code (*read)(struct parser *parser);
    } kinds[] = {{"SIZE", read_size},      {"XYZI", read_voxels},       {"RGBA", read_colors},
                 {"MATL", read_material},  {"MATT", read_old_material}, {"LAYR", read_layer},
                 {"nTRN", read_transform}, {"nGRP", read_group},        {"nSHP", read_shape}};
    size_t i = 0;
    while (!vx_str_is(name, kinds[i].name))
        if (++i == sizeof kinds / sizeof *kinds)
            return VX_OK;
    uint64_t needed =
        kinds[i].read == read_voxels ? MIN(parser->size_bytes, 4) : parser->size_bytes;
    if (needed > MAX_DECODED_BYTES)
        return vx_fail(parser->error, VX_TOO_LARGE, "it takes more than %d MiB",
                       MAX_DECODED_BYTES >> 20);
    VX_TRY(look(parser, parser->offset, needed, &parser->in));
    VX_TRY(kinds[i].read(parser));
    return parser->in.ran_out ? vx_fail(parser->error, VX_INVALID, "it claims more than it holds")
                              : VX_OK;
}

/* A cube of six levels without black, and then ramps of red, green, blue and grey. */
static void set_default_colors(struct vx_swatch *swatches)
{
    static const uint8_t ramp[] = {0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11};
    struct vx_swatch *next = swatches + 1;
    for (int i = 0; i < 215; i++)
        next++->color =
            (struct vx_color){(uint8_t)(0xff - i / 36 * 0x33), (uint8_t)(0xff - i / 6 % 6 * 0x33),
                              (uint8_t)(0xff - i % 6 * 0x33), 0xff};
    for (int hue = 0; hue < 4; hue++)
        for (size_t i = 0; i < sizeof ramp; i++)
            next++->color = (struct vx_color){hue % 3 == 0 ? ramp[i] : 0, hue % 2 ? ramp[i] : 0,
                                              hue >= 2 ? ramp[i] : 0, 0xff};
}

enum vx_code vx_vox_parse(struct vx_vox_file *file, struct vx_window *window,
                          struct vx_error *error)
{
    enum {
        FILE_HEAD_BYTES = 8
    };
    struct parser parser = {file, window, .error = error};
    struct cursor in;
    VX_TRY(look(&parser, 0, FILE_HEAD_BYTES, &in));
    if (!vx_str_is(take(&in, 4), VX_VOX_MAGIC))
        return vx_fail(error, VX_INVALID,
                       "it is no MagicaVoxel file: it does not start with \"VOX \"");
    file->version = take_count(&in);
    set_default_colors(file->swatches);
    /* Some programs get MAIN's size wrong, so whole chunks behind it count too. */
    uint64_t main_end = UINT64_MAX;
    for (uint64_t at = FILE_HEAD_BYTES, next = 0; at < window->end; at = next) {
        char name[5];
        VX_TRY(look(&parser, at, VX_VOX_CHUNK_HEAD_BYTES, &in));
        struct vx_str letters = take(&in, 4);
        snprintf(name, sizeof name, "%.*s", (int)letters.size, letters.bytes);
        parser.offset = at + VX_VOX_CHUNK_HEAD_BYTES;
        parser.size_bytes = take_count(&in);
        next = parser.offset + parser.size_bytes;
        if (strcmp(name, "MAIN") == 0)
            main_end = next + take_count(&in);
        else
            next += take_count(&in);
        if (next > window->end && at >= main_end && file->models.size)
            break;
        enum vx_code code =
            next > window->end || (main_end != UINT64_MAX && main_end > window->end)
                ? vx_fail(error, VX_INVALID, "it reaches past the end: the file is cut short")
                : read_chunk(&parser, vx_str(name));
        if (code != VX_OK) {
            vx_error_place(error, "chunk %s at byte %" PRIu64, name, at);
            return code;
        }
    }
    if (main_end == UINT64_MAX)
        return vx_fail(error, VX_INVALID, "it has no MAIN chunk: the file is cut short or damaged");
    return vx_vox_place(file, error);
}

void vx_vox_free(struct vx_vox_file *file)
{
    for (size_t i = 0; i < VX_COUNT(&file->nodes, struct vx_vox_node); i++)
        vx_buf_free(&VX_ITEMS(&file->nodes, struct vx_vox_node)[i].children);
    vx_buf_free(&file->nodes);
    vx_buf_free(&file->models);
    vx_buf_free(&file->layers);
    vx_buf_free(&file->placements);
    vx_arena_free(&file->names);
}
