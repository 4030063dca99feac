/* The twin's object layers and lists, as plain arrays. */
#include "support/check.h"
#include "support/twin_edit.h"

static struct twin_entry named(const struct vx_value *id)
{
    struct twin_entry entry = {0};
    if (id->type == VX_INT)
        snprintf(entry.id, sizeof entry.id, "%d", (int)id->integer);
    else
        COPY_TEXT(entry.id, vx_value_str(id));
    return entry;
}

static struct twin_entry entry_of(const struct vx_value *map)
{
    struct twin_entry entry = named(field(map, "id"));
    entry.x = optional_at(map, "x");
    entry.slot = optional_at(map, "slot");
    return entry;
}

/* The list's count if it has none of that id. */
static size_t place_of(const struct twin_list *list, struct twin_entry entry)
{
    size_t place = 0;
    while (place < list->count && strcmp(list->entries[place].id, entry.id) != 0)
        place++;
    return place;
}

static enum vx_code insert(struct twin_list *list, size_t place, struct twin_entry entry)
{
    if (place_of(list, entry) < list->count)
        return VX_EXISTS;
    for (size_t i = list->count++; i > place; i--)
        list->entries[i] = list->entries[i - 1];
    list->entries[place] = entry;
    return VX_OK;
}

static struct twin_entry take_out(struct twin_list *list, size_t place)
{
    struct twin_entry entry = list->entries[place];
    for (list->count--; place < list->count; place++)
        list->entries[place] = list->entries[place + 1];
    return entry;
}

static bool has_slot(const struct twin_list *list, int64_t slot)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->entries[i].slot == slot)
            return true;
    return false;
}

static enum vx_code set_entry(struct twin_list *list, enum vx_list_kind kind,
                              const struct vx_value *map)
{
    struct twin_entry entry = entry_of(map);
    size_t place = place_of(list, entry);
    for (; kind == VX_BLOCKSETS && has_slot(list, entry.slot); entry.slot++)
        if (vx_field(map, "slot"))
            return VX_EXISTS;
    if (place < list->count && kind != VX_BLOCKSETS && kind != VX_OBJECTS)
        take_out(list, place);
    return insert(list, place, entry);
}

static struct twin_list *object_layer(struct twin *twin, struct vx_str name)
{
    for (size_t i = 0; i < twin->object_layer_count; i++)
        if (vx_str_is(name, twin->object_layers[i].name))
            return &twin->object_layers[i];
    return NULL;
}

static enum vx_code change_list(struct twin_list *list, enum vx_list_kind kind,
                                const struct vx_value *command, const struct vx_value *fields)
{
    if (vx_field_is(command, "action", vx_lists[kind].set_action))
        return set_entry(list, kind, field(fields, vx_lists[kind].field));
    size_t place = place_of(list, named(field(fields, vx_lists[kind].id_field)));
    if (place == list->count)
        return VX_NOT_FOUND;
    struct twin_entry entry = take_out(list, place);
    if (vx_field_is(command, "action", vx_lists[kind].remove_action))
        return VX_OK;
    if (vx_field_is(command, "action", "object-updated")) {
        entry.x = optional_at(field(fields, "patch"), "x");
        return insert(list, place, entry);
    }
    int64_t index = field(fields, "toIndex")->integer;
    return insert(list,
                  index < 0                     ? 0
                  : (size_t)index < list->count ? (size_t)index
                                                : list->count,
                  entry);
}

static enum vx_code move_object(struct twin_list *from, struct twin_list *to,
                                const struct vx_value *id)
{
    size_t place = place_of(from, named(id));
    if (!to || place == from->count)
        return VX_NOT_FOUND;
    VX_TRY(insert(to, to->count, from->entries[place]));
    take_out(from, place);
    return VX_OK;
}

static enum vx_code change_objects(struct twin *twin, const struct vx_value *command)
{
    const struct vx_value *metadata = field(command, "metadata");
    struct twin_list *list = object_layer(twin, str_at(command, "layerName"));
    if (vx_field_is(command, "action", "object-layer-added")) {
        if (list)
            return VX_EXISTS;
        list = &twin->object_layers[twin->object_layer_count++];
        *list = (struct twin_list){.visible = true};
        COPY_TEXT(list->name, str_at(command, "layerName"));
    } else if (!list) {
        return VX_NOT_FOUND;
    } else if (vx_field_is(command, "action", "object-layer-removed")) {
        for (twin->object_layer_count--; list < twin->object_layers + twin->object_layer_count;
             list++)
            list[0] = list[1];
    } else if (vx_field_is(command, "action", "object-layer-updated")) {
        list->visible = optional_at(field(metadata, "patch"), "visible");
    } else if (vx_field_is(command, "action", "object-moved")) {
        return move_object(list, object_layer(twin, str_at(metadata, "toLayerName")),
                           field(metadata, "objectId"));
    } else {
        return change_list(list, VX_OBJECTS, command, metadata);
    }
    return VX_OK;
}

enum vx_code twin_apply_to_lists(struct twin *twin, const struct vx_value *command)
{
    if (vx_field(command, "layerName"))
        return change_objects(twin, command);
    unsigned kind = VX_DOC_LISTS - 1;
    while (kind != VX_BLOCKS && !vx_field_is(command, "action", vx_lists[kind].set_action) &&
           !vx_field_is(command, "action", vx_lists[kind].remove_action))
        kind--;
    return change_list(&twin->lists[kind], kind, command, command);
}

static void assert_same_list(const struct twin_list *list, const struct vx_value *entries)
{
    assert_int_equal(entries->size, list->count);
    for (size_t i = 0; i < list->count; i++) {
        struct twin_entry entry = entry_of(&entries->items[i]);
        assert_string_equal(entry.id, list->entries[i].id);
        assert_int_equal(entry.x, list->entries[i].x);
        assert_int_equal(entry.slot, list->entries[i].slot);
    }
}

void assert_same_lists(const struct twin *twin, const struct vx_value *info)
{
    for (unsigned kind = 0; kind < VX_DOC_LISTS; kind++)
        assert_same_list(&twin->lists[kind], field(info, vx_lists[kind].name));
    const struct vx_value *layers = field(info, "objectLayers");
    assert_int_equal(layers->size, twin->object_layer_count);
    for (size_t i = 0; i < twin->object_layer_count; i++) {
        const struct twin_list *list = &twin->object_layers[i];
        assert_same_bytes(str_at(&layers->items[i], "name"), vx_str(list->name));
        assert_int_equal(optional_at(&layers->items[i], "visible"), list->visible);
        assert_same_list(list, field(&layers->items[i], "objects"));
    }
}
