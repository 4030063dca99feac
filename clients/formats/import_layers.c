/* Adds layers, object layers, templates and groups, under ids that are free. */
#include <stdio.h>
#include <stdlib.h>

#include <uthash.h>
#include <utlist.h>

#include "doc/announce.h"
#include "doc/maps.h"
#include "formats/import_parts.h"

struct vx_taken_id {
    UT_hash_handle hh;
    char key[2 + VX_MAX_NAME_BYTES]; /* A digit for the kind, the id, and a NUL. */
};

static bool is_taken(const struct vx_import *import, unsigned kind, struct vx_str id)
{
    const struct vx_taken_id *there = NULL;
    char key[sizeof there->key];
    snprintf(key, sizeof key, "%u%.*s", kind, (int)id.size, id.bytes);
    HASH_FIND(hh, import->taken_ids, key, (unsigned)strlen(key), there);
    return there;
}

const char *vx_take_id(struct vx_import *import, unsigned kind, struct vx_str wanted)
{
    struct vx_taken_id *entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    snprintf(entry->key, sizeof entry->key, "%u%.*s", kind, (int)wanted.size, wanted.bytes);
    for (unsigned suffix = 1; is_taken(import, kind, vx_str(entry->key + 1)); suffix++)
        snprintf(entry->key, sizeof entry->key, "%u%.*s-%u", kind, (int)wanted.size, wanted.bytes,
                 suffix);
    HASH_ADD(hh, import->taken_ids, key[0], (unsigned)strlen(entry->key), entry);
    if (entry->hh.tbl)
        return entry->key + 1;
    free(entry);
    return NULL;
}

const char *vx_list_name(unsigned kind)
{
    return kind < VX_LAYER_KINDS ? vx_layer_kinds[kind].list : vx_lists[kind - VX_LAYER_KINDS].name;
}

enum vx_code vx_layers_begin(struct vx_import *import, struct vx_error *error)
{
    for (unsigned kind = 0; kind < VX_LAYER_KINDS + VX_PROTECTIONS; kind++) {
        const struct vx_value *list = NULL;
        VX_TRY(
            vx_get(&import->info.value, vx_list_name(kind), VX_REQUIRED, VX_ARRAY, &list, error));
        for (uint32_t i = 0; kind != VX_LAYER_KINDS + VX_BLOCKS && i < list->size; i++) {
            struct vx_str id =
                vx_field_str(&list->items[i], kind == VX_OBJECT_LAYER ? "name" : "id");
            if (!is_taken(import, kind, id) && !vx_take_id(import, kind, id))
                return vx_out_of_memory(error);
        }
    }
    return VX_OK;
}

void vx_layers_free(struct vx_import *import)
{
    struct vx_import_layer *layer = NULL, *next_layer = NULL;
    DL_FOREACH_SAFE(import->layers, layer, next_layer) {
        vx_buf_free(&layer->plots);
        free(layer);
    }
    struct vx_taken_id *id = import->taken_ids;
    HASH_CLEAR(hh, import->taken_ids);
    for (struct vx_taken_id *next = NULL; id; id = next) {
        next = id->hh.next;
        free(id);
    }
}

static struct vx_name name_or_stem(const struct vx_import *import, struct vx_str name)
{
    return name.size ? vx_name_of(name) : vx_stem_of(import->job->path);
}

static struct vx_buf *put_command(struct vx_buf *out, const char *action, enum vx_layer_kind kind,
                                  const char *id, size_t pairs)
{
    vx_put_command(out, action, &(struct vx_layer){.kind = kind, .fields.id = vx_str(id)}, pairs,
                   0);
    return out;
}

static enum vx_code announce(struct vx_import *import, const struct vx_import_layer *layer,
                             const struct vx_layer_wish *wish, struct vx_error *error)
{
    struct vx_buf out = {0};
    put_command(&out, "added", VX_LAYER, layer->id, 2U + (wish->rank.size > 0));
    vx_put_text(vx_key(&out, "name"), layer->name.text);
    if (wish->rank.size)
        vx_put_str(vx_key(&out, "rank"), wish->rank);
    vx_put_map(vx_key(&out, "options"), 3);
    vx_put_bool(vx_key(&out, "visible"), !wish->hidden);
    vx_put_text(vx_key(&out, "compositing"), vx_compositing_names[wish->replaces]);
    vx_put_value(vx_key(&out, "properties"),
                 wish->properties ? wish->properties : &(struct vx_value){.type = VX_MAP});
    VX_TRY(vx_import_command(import, &out, error));
    vx_put_point(vx_key(put_command(&out, "position-updated", VX_LAYER, layer->id, 1), "position"),
                 vx_add(wish->position, import->job->options.position));
    return vx_import_command(import, &out, error);
}

static bool has_room_for(const struct vx_import_layer *layer, struct vx_point plot)
{
    for (size_t i = 0; i < VX_COUNT(&layer->plots, struct vx_point); i++)
        if (vx_point_equal(VX_ITEMS(&layer->plots, struct vx_point)[i], plot))
            return false;
    return layer->plots.size && !layer->is_gone;
}

static enum vx_code find_or_add(struct vx_import *import, const struct vx_layer_wish *wish,
                                struct vx_import_layer **found, struct vx_error *error)
{
    struct vx_name name = name_or_stem(import, wish->name);
    struct vx_import_layer *layer = NULL;
    DL_FOREACH(wish->plot ? import->layers : NULL, *found)
        if (has_room_for(*found, *wish->plot) && strcmp((*found)->name.text, name.text) == 0)
            return VX_OK;
    if (import->job->layers == VX_MAX_LAYERS)
        return vx_fail(error, VX_TOO_LARGE, "it needs more than %d layers", VX_MAX_LAYERS);
    struct vx_name wanted = wish->id.size ? vx_name_of(wish->id) : name;
    const char *id = vx_take_id(import, VX_LAYER, vx_str(wanted.text));
    if (!id || !(layer = malloc(sizeof *layer)))
        return vx_out_of_memory(error);
    *layer = (struct vx_import_layer){.id = id, name, wish->hidden, (uint32_t)import->job->layers};
    DL_APPEND(import->layers, layer);
    import->job->layers++;
    *found = layer;
    return announce(import, layer, wish, error);
}

enum vx_code vx_import_layer(struct vx_import *import, const struct vx_layer_wish *wish,
                             struct vx_import_layer **layer, struct vx_error *error)
{
    pthread_mutex_lock(&import->lock);
    enum vx_code code = find_or_add(import, wish, layer, error);
    if (code == VX_OK && wish->plot) {
        vx_buf_append(&(*layer)->plots, wish->plot, sizeof *wish->plot);
        code = vx_buf_check(&(*layer)->plots, error);
    }
    pthread_mutex_unlock(&import->lock);
    return code;
}

/* Takes an id for a template or an object layer, and adds to one of the job's counts. */
static const char *enlist(struct vx_import *import, enum vx_layer_kind kind, struct vx_str wanted,
                          size_t objects)
{
    struct vx_name name = name_or_stem(import, wanted);
    pthread_mutex_lock(&import->lock);
    const char *id = vx_take_id(import, kind, vx_str(name.text));
    import->job->templates += kind == VX_TEMPLATE;
    import->job->objects += objects;
    pthread_mutex_unlock(&import->lock);
    return id;
}

static enum vx_code add_object(struct vx_import *import, const char *layer_name,
                               const struct vx_value *object, struct vx_arena *arena,
                               struct vx_error *error)
{
    static const char *const axes[] = {"x", "y", "z"};
    struct vx_point by = import->job->options.position;
    const int32_t offsets[] = {by.x, by.y, by.z};
    struct vx_value pairs[6], moved;
    struct vx_row checked;
    VX_TRY(vx_entry_row(VX_OBJECTS, object, arena, &checked, error));
    for (size_t i = 0; i < 3; i++) {
        pairs[2 * i] = vx_value_text(axes[i]);
        pairs[2 * i + 1] = vx_value_number(vx_value_real(vx_field(object, axes[i])) + offsets[i]);
    }
    VX_TRY(vx_map_patched(object, &(struct vx_value){VX_MAP, 3, .items = pairs}, false, arena,
                          &moved, error));
    struct vx_buf out = {0};
    vx_put_value(
        vx_key(put_command(&out, "object-added", VX_OBJECT_LAYER, layer_name, 1), "object"),
        &moved);
    return vx_import_command(import, &out, error);
}

enum vx_code vx_import_objects(struct vx_import *import, struct vx_str name, bool visible,
                               const struct vx_value *objects, size_t count, struct vx_error *error)
{
    if (import->job->options.as_template) {
        vx_job_note(import->job, count, "objects left out of the template");
        return VX_OK;
    }
    const char *id = enlist(import, VX_OBJECT_LAYER, name, count);
    if (!id)
        return vx_out_of_memory(error);
    struct vx_buf out = {0};
    vx_put_bool(vx_key(put_command(&out, "object-layer-added", VX_OBJECT_LAYER, id, 1), "visible"),
                visible);
    VX_TRY(vx_import_command(import, &out, error));
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    for (unsigned i = 0; code == VX_OK && i < count; i++) {
        vx_arena_reset(&arena);
        code =
            vx_within_item(add_object(import, id, &objects[i], &arena, error), error, "objects", i);
    }
    vx_arena_free(&arena);
    return code;
}

enum vx_code vx_import_template(struct vx_import *import, const struct vx_value *form,
                                struct vx_error *error)
{
    struct vx_str wanted = {0};
    VX_TRY(vx_get_str(form, "id", VX_REQUIRED, &wanted, error));
    const char *id = enlist(import, VX_TEMPLATE, wanted, 0);
    if (!id)
        return vx_out_of_memory(error);
    struct vx_value pair[] = {vx_value_text("id"), vx_value_text(id)};
    return vx_import_patched(import, "template-defined", "template", form,
                             (struct vx_value){VX_MAP, 1, .items = pair}, error);
}

enum vx_code vx_import_group(struct vx_import *import, enum vx_list_kind kind,
                             const struct vx_value *group, struct vx_error *error)
{
    struct vx_str id = {0};
    VX_TRY(vx_get_name(group, "id", VX_REQUIRED, &id, error));
    enum vx_code code = VX_OK;
    pthread_mutex_lock(&import->lock);
    if (!is_taken(import, VX_LAYER_KINDS + kind, id))
        code = vx_take_id(import, VX_LAYER_KINDS + kind, id)
                   ? vx_import_patched(import, vx_lists[kind].set_action, vx_lists[kind].field,
                                       group, (struct vx_value){.type = VX_MAP}, error)
                   : vx_out_of_memory(error);
    pthread_mutex_unlock(&import->lock);
    return code;
}

static enum vx_code capture(struct vx_import *import, const struct vx_import_layer *layer,
                            struct vx_error *error)
{
    struct vx_name name = vx_stem_of(import->job->path);
    const char *id = enlist(import, VX_TEMPLATE, vx_str(name.text), 0);
    if (!id)
        return vx_out_of_memory(error);
    struct vx_buf out = {0};
    put_command(&out, "template-captured", VX_LAYER, layer->id, 2U + import->has_pivot);
    vx_put_text(vx_key(&out, "templateId"), id);
    vx_put_text(vx_key(&out, "name"), name.text);
    if (import->has_pivot)
        vx_put_point(vx_key(&out, "pivot"), vx_add(import->pivot, import->job->options.position));
    VX_TRY(vx_import_command(import, &out, error));
    return vx_import_command(import, put_command(&out, "removed", VX_LAYER, layer->id, 0), error);
}

enum vx_code vx_layers_capture(struct vx_import *import, struct vx_error *error)
{
    struct vx_import_layer *layer = NULL, *lowest = NULL;
    DL_FOREACH(import->layers, layer) {
        if (layer->is_gone)
            continue;
        layer->is_gone = true;
        import->job->layers--;
        struct vx_buf out = {0};
        if (layer->hidden) {
            put_command(&out, "removed", VX_LAYER, layer->id, 0);
        } else if (lowest) {
            vx_put_text(
                vx_key(put_command(&out, "merged", VX_LAYER, layer->id, 1), "targetLayerId"),
                lowest->id);
        } else {
            lowest = layer;
            continue;
        }
        VX_TRY(vx_import_command(import, &out, error));
    }
    return lowest ? capture(import, lowest, error)
                  : vx_fail(error, VX_INVALID, "it has no visible voxels for a template");
}
