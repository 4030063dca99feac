/* Makes up commands on a few objects, blocks, blocksets and groups. */
#include "support/scene.h"
#include "support/text.h"

#define ON_OBJECTS(action, metadata)                                                               \
    "{'action':'object-" action "','layerName':'o%u','metadata':{" metadata "}}"

static void object_command(struct random *random, struct vx_buf *out, unsigned id, unsigned x)
{
    unsigned layer = random_below(random, 2), choice = random_below(random, 20);
    if (choice < 4)
        print(out, ON_OBJECTS("layer-added", ""), layer);
    else if (choice < 5)
        print(out, ON_OBJECTS("layer-removed", ""), layer);
    else if (choice < 6)
        print(out, ON_OBJECTS("layer-updated", "'patch':{'visible':%s}"), layer,
              x % 2 ? "true" : "false");
    else if (choice < 13)
        print(out, ON_OBJECTS("added", "'object':{'id':'%u','x':%u,'y':0.5,'z':-3}"), layer, id, x);
    else if (choice < 15)
        print(out, ON_OBJECTS("updated", "'objectId':'%u','patch':{'x':%u}"), layer, id, x);
    else if (choice < 18)
        print(out, ON_OBJECTS("moved", "'objectId':'%u','fromLayerName':'o%u','toLayerName':'o%u'"),
              layer, id, layer, 1 - layer);
    else
        print(out, ON_OBJECTS("removed", "'objectId':'%u'"), layer, id);
}

static void list_command(struct random *random, struct vx_buf *out, unsigned id, unsigned x)
{
    const char *group = one_in(random, 2) ? "material" : "blend";
    unsigned choice = random_below(random, 16);
    if (choice < 4)
        print(out, "{'action':'block-defined','block':{'id':%u,'name':'Rock','x':%u}}", id, x);
    else if (choice < 7)
        print(out, "{'action':'block-moved','blockId':%u,'toIndex':%d}", id, (int)x - 1);
    else if (choice < 8)
        print(out, "{'action':'block-removed','blockId':%u}", id);
    else if (choice < 10)
        print(out, "{'action':'blockset-added','blockset':{'id':'%u','src':'a.png','x':%u}}", id,
              x);
    else if (choice < 11)
        print(out, "{'action':'blockset-added','blockset':{'id':'%u','src':'a.png','slot':%u}}", id,
              x);
    else if (choice < 12)
        print(out, "{'action':'blockset-removed','blocksetId':'%u'}", id);
    else if (choice < 14)
        print(out, "{'action':'%s-group-defined','group':{'id':'%u','x':%u}}", group, id, x);
    else
        print(out, "{'action':'%s-group-removed','groupId':'%u'}", group, id);
}

void scene_entry_command(struct scene *scene, struct vx_buf *out)
{
    struct random *random = &scene->random;
    unsigned id = 1 + random_below(random, 3), x = random_below(random, 5);
    (one_in(random, 2) ? object_command : list_command)(random, out, id, x);
}
