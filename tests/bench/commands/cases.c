#include "cases.h"

#define ON(layer, action, metadata)                                                                \
    "{'action':'" action "','layerId':" layer ",'metadata':{" metadata "}}"
#define ON_OBJECTS(layer, action, metadata)                                                        \
    "{'action':'" action "','layerName':'" layer "','metadata':{" metadata "}}"
#define AT_TOP(action, fields) "{'action':'" action "'," fields "}"

#define CLONE ON("$layer", "cloned", "'cloneId':'copy'")
#define SHIFT ON("'copy'", "position-updated", "'delta':{'x':2,'y':1,'z':3}")
#define CAPTURE ON("$layer", "template-captured", "'templateId':'all'")
#define REPAINT ON("$layer", "box-filled", "$box,'blockId':1000,'only':[1]")
#define CARVE ON("$layer", "box-filled", "$box,'blockId':0,'shape':'ellipsoid'")
#define TURN ON("$layer", "layer-transformed", "'rotation':1,'flipY':true")
#define ADD_LAYER ON("$layer", "added", "'name':'New'")

#define BULK(command, metadata) command, "[" ON("$layer", command, metadata) "]"

/* What the commands that write no voxels need to find. */
static const char furniture[] =
    "[{'action':'cloned','layerId':$layer,'metadata':{'cloneId':'other'}},"
    "{'action':'object-layer-added','layerName':'A'},"
    "{'action':'object-layer-added','layerName':'B'},"
    "{'action':'object-added','layerName':'A','metadata':{'object':{'id':'o','x':0,'y':0,'z':0}}},"
    "{'action':'template-defined','template':{'id':'t','palette':[],'chunks':[]}},"
    "{'action':'block-defined','block':{'id':1,'name':'stone'}},"
    "{'action':'block-defined','block':{'id':2,'name':'grass'}},"
    "{'action':'blockset-added','blockset':{'id':'s','src':'s.png'}},"
    "{'action':'material-group-defined','group':{'id':'g'}},"
    "{'action':'blend-group-defined','group':{'id':'g'}}]";

#define FLAT(command, json) command, "[" json "]", .setup = furniture, .is_flat = true
#define FLAT_ON(layer, command, metadata) FLAT(command, ON(layer, command, metadata))
#define FLAT_OBJECTS(layer, command, metadata) FLAT(command, ON_OBJECTS(layer, command, metadata))
#define FLAT_AT_TOP(command, fields) FLAT(command, AT_TOP(command, fields))

const struct bench_case bench_cases[] = {
    {"layer-transformed", "[" TURN "]", .outcome = KEEPS},
    {BULK("position-rebased", "'position':{'x':5,'y':3,'z':7}"), .outcome = KEEPS},
    {"merged", "[" ON("'copy'", "merged", "'targetLayerId':$layer") "]",
     .setup = "[" CLONE "," SHIFT "]", .outcome = REMOVES_SOME},
    {BULK("box-copied", "$box,'to':$aside,'transform':1"), .outcome = ADDS_SOME},
    {"template-captured", "[" CAPTURE "]", .outcome = ADDS_ALL},
    {BULK("template-placed", "'templateId':'all','position':$aside,'transform':1"),
     .setup = "[" CAPTURE "]", .outcome = ADDS_SOME},
    {BULK("box-filled", "$box,'blockId':1000"), .outcome = FILLS_BOX},
    {"box-filled, air", "[" ON("$layer", "box-filled", "$box,'blockId':0") "]",
     .outcome = REMOVES_ALL},
    {"box-filled, ellipsoid", "[" CARVE "]", .outcome = REMOVES_SOME},
    {"box-filled, only", "[" REPAINT "]", .outcome = KEEPS},
    {"chunks-replaced", .list = list_chunks_replaced,
     .setup = "[{'action':'removed','layerId':$layer}," ADD_LAYER "]", .outcome = ADDS_ALL},
    {"template-defined", .list = list_template_defined, .outcome = ADDS_ALL},
    {"voxels-patched", .list = list_voxels_patched, .outcome = KEEPS},
    {"voxels-set", .list = list_voxels_set, .outcome = KEEPS},
    {"voxels-removed", .list = list_voxels_removed, .outcome = REMOVES_ALL},
    {"voxel-set", .list = list_voxel_set, .outcome = KEEPS},
    {"voxel-removed", .list = list_voxel_removed, .outcome = REMOVES_ALL},

    {"undo of a fill", "[" REPAINT "]", .undoes = true, .outcome = KEEPS},
    {"undo of a fill, edited since", "[" REPAINT "]", .undoes = true, .outcome = KEEPS,
     .meanwhile = "[" ON("$layer", "box-filled", "$box,'blockId':1001,'only':[2,4]") "]"},
    {"undo of voxels-removed", .list = list_voxels_removed, .undoes = true, .outcome = ADDS_ALL},

    {FLAT("cloned", CLONE), .outcome = ADDS_ALL},
    {FLAT_ON("$layer", "position-updated", "'delta':{'x':5,'y':3,'z':7}")},
    {FLAT_ON("$layer", "removed", ""), .outcome = REMOVES_ALL},
    {FLAT_ON("'new'", "added", "'name':'New'")},
    {FLAT_ON("$layer", "updated", "'options':{'visible':false}")},
    {FLAT_ON("$layer", "layer-moved", "'rank':'z'")},
    {FLAT_OBJECTS("C", "object-layer-added", "")},
    {FLAT_OBJECTS("A", "object-layer-updated", "'patch':{'visible':false}")},
    {FLAT_OBJECTS("A", "object-layer-removed", "")},
    {FLAT_OBJECTS("A", "object-added", "'object':{'id':'p','x':1,'y':2,'z':3}")},
    {FLAT_OBJECTS("A", "object-updated", "'objectId':'o','patch':{'y':3}")},
    {FLAT_OBJECTS("A", "object-moved", "'objectId':'o','fromLayerName':'A','toLayerName':'B'")},
    {FLAT_OBJECTS("A", "object-removed", "'objectId':'o'")},
    {FLAT_AT_TOP("template-updated", "'templateId':'t','patch':{'name':'Tree'}")},
    {FLAT_AT_TOP("template-removed", "'templateId':'t'")},
    {FLAT_AT_TOP("block-defined", "'block':{'id':3,'name':'dirt'}")},
    {FLAT_AT_TOP("block-moved", "'blockId':2,'toIndex':0")},
    {FLAT_AT_TOP("block-removed", "'blockId':1")},
    {FLAT_AT_TOP("blockset-added", "'blockset':{'id':'u','src':'u.png'}")},
    {FLAT_AT_TOP("blockset-removed", "'blocksetId':'s'")},
    {FLAT_AT_TOP("material-group-defined", "'group':{'id':'h'}")},
    {FLAT_AT_TOP("material-group-removed", "'groupId':'g'")},
    {FLAT_AT_TOP("blend-group-defined", "'group':{'id':'h'}")},
    {FLAT_AT_TOP("blend-group-removed", "'groupId':'g'")},
    {0},
};
