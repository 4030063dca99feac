/* The twin's stack of layers, and the table of its commands. */
#include <stdio.h>

#include "support/check.h"
#include "support/twin_edit.h"

struct twin_layer *twin_find(struct twin_layer *layers, size_t count, struct vx_str id)
{
    for (size_t i = 0; i < count; i++)
        if (vx_str_is(id, layers[i].id))
            return &layers[i];
    return NULL;
}

static bool name_is_taken(struct edit edit)
{
    for (size_t i = 0; i < edit.twin->layer_count; i++) {
        const struct twin_layer *other = &edit.twin->layers[i];
        if (other != edit.layer && strcmp(other->name, edit.layer->name) == 0)
            return true;
    }
    return false;
}

static void give_name(struct edit edit, struct vx_str name)
{
    COPY_TEXT(edit.layer->name, name);
    for (unsigned suffix = 1; name_is_taken(edit); suffix++)
        snprintf(edit.layer->name, sizeof edit.layer->name, "%.*s (%u)", VX_QUOTE(name), suffix);
}

static enum vx_code give_rank(struct edit edit)
{
    COPY_TEXT(edit.layer->rank, str_at(edit.metadata, "rank"));
    return VX_OK;
}

static enum vx_code add_layer(struct edit edit, struct vx_str id, struct vx_str name,
                              const struct twin_layer *like)
{
    if (twin_find(edit.twin->layers, edit.twin->layer_count, id))
        return VX_EXISTS;
    edit.layer = &edit.twin->layers[edit.twin->layer_count++];
    *edit.layer = *like;
    edit.layer->cells = twin_copy_cells(like);
    COPY_TEXT(edit.layer->id, id);
    give_name(edit, name);
    return give_rank(edit);
}

static enum vx_code clone_layer(struct edit edit)
{
    const struct vx_value *options = vx_field(edit.metadata, "options");
    struct twin_layer like = *edit.layer;
    if (options)
        like.visible = optional_at(options, "visible");
    return add_layer(edit, str_at(edit.metadata, "cloneId"),
                     options ? str_at(options, "name") : vx_str(like.name), &like);
}

enum vx_code twin_remove_layer(struct edit edit)
{
    twin_clear(edit.layer);
    *edit.layer = edit.twin->layers[--edit.twin->layer_count];
    return VX_OK;
}

static enum vx_code update_layer(struct edit edit)
{
    const struct vx_value *options = field(edit.metadata, "options");
    give_name(edit, str_at(options, "name"));
    edit.layer->visible = optional_at(options, "visible");
    return VX_OK;
}

static const struct {
    const char *name;
    twin_command *apply;
} actions[] = {
    {"cloned", clone_layer},
    {"removed", twin_remove_layer},
    {"updated", update_layer},
    {"layer-moved", give_rank},
    {"position-updated", twin_move_layer},
    {"position-rebased", twin_rebase},
    {"layer-transformed", twin_transform},
    {"merged", twin_merge},
    {"voxel-set", twin_set_voxel},
    {"voxel-removed", twin_set_voxel},
    {"voxels-set", twin_set_voxels},
    {"voxels-removed", twin_set_voxels},
    {"voxels-patched", twin_patch},
    {"box-filled", twin_fill},
    {"box-copied", twin_copy_box},
    {"chunks-replaced", twin_replace_chunks},
    {"template-captured", twin_capture},
    {"template-placed", twin_place},
    {"template-defined", twin_define_template},
    {"template-updated", twin_update_template},
    {"template-removed", twin_remove_template},
};

static int compare_layers(const void *a, const void *b)
{
    const struct twin_layer *first = a, *second = b;
    int order = strcmp(first->rank, second->rank);
    return order ? order : strcmp(first->id, second->id);
}

static enum vx_code run(struct twin *twin, const struct vx_value *command)
{
    const struct vx_value *metadata = vx_field(command, "metadata");
    const struct vx_value *id =
        command->type == VX_ARRAY ? command->items : vx_field(command, "layerId");
    struct edit edit = {twin, NULL, metadata ? metadata : command};
    if (vx_field_is(command, "action", "added"))
        return add_layer(edit, str_at(command, "layerId"), str_at(metadata, "name"),
                         &(struct twin_layer){.visible = true});
    if (id && !(edit.layer = twin_find(twin->layers, twin->layer_count, vx_value_str(id))))
        return VX_NOT_FOUND;
    if (command->type == VX_ARRAY) {
        twin_put_flat(edit.layer, command->items + 1, command->size - 1, NULL);
        return VX_OK;
    }
    for (size_t row = 0; row < COUNT_OF(actions); row++)
        if (vx_field_is(command, "action", actions[row].name))
            return actions[row].apply(edit);
    return twin_apply_to_lists(twin, command);
}

enum vx_code twin_apply(struct twin *twin, const struct vx_value *command)
{
    VX_TRY(run(twin, command));
    qsort(twin->layers, twin->layer_count, sizeof *twin->layers, compare_layers);
    return VX_OK;
}

void edit_both(struct scene *scene, struct twin *twin, struct document *document)
{
    struct vx_buf taken = {0}, command = {0};
    struct vx_arena arena = {0};
    enum vx_code code = VX_OK;
    print(&taken, "%s", "");
    for (int32_t left = random_between(&scene->random, 1, 3); left > 0 && code == VX_OK; left--) {
        command.size = 0;
        scene_command(scene, &command);
        struct vx_value value = parse_json(&arena, vx_buf_str(&command));
        if ((code = twin_apply(twin, &value)) == VX_OK)
            print(&taken, "%s%s", taken.size ? "," : "", command.bytes);
    }
    submit(document, "%s", taken.bytes);
    if (code != VX_OK)
        assert_int_equal(try_submit(document, "%s", command.bytes), code);
    vx_buf_free(&taken);
    vx_buf_free(&command);
    vx_arena_free(&arena);
}

const struct twin_layer *twin_seen_at(const struct twin *twin, struct vx_point at)
{
    for (size_t i = twin->layer_count; i-- > 0;) {
        const struct twin_layer *layer = &twin->layers[i];
        if (layer->visible && twin_cell_at(layer, at))
            return layer;
    }
    return NULL;
}

void twin_free(struct twin *twin)
{
    for (size_t i = 0; i < twin->layer_count; i++)
        twin_clear(&twin->layers[i]);
    for (size_t i = 0; i < twin->template_count; i++)
        twin_clear(&twin->templates[i]);
}
