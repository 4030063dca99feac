/* Short ways to write commands on a row of cells along X. */
#pragma once

#include "support/document.h"

#define AT(x) "{'x':" #x ",'y':0,'z':0}"
#define LAYER(id, rank) COMMAND("added", id, "'name':'" id "','rank':'" rank "'")
#define REMOVE(layer) COMMAND("removed", layer, "")
#define OPTIONS(layer, options) COMMAND("updated", layer, "'options':{" options "}")
#define SET(layer, x, block) "['" layer "'," #x ",0,0," #block ",0]"
#define ROW(layer, from, to, block)                                                                \
    COMMAND("box-filled", layer,                                                                   \
            "'min':" AT(from) ",'max':{'x':" #to ",'y':1,'z':1},'blockId':" #block)
#define MOVE(layer, x) COMMAND("position-updated", layer, "'delta':" AT(x))
#define REBASE(layer, x) COMMAND("position-rebased", layer, "'position':" AT(x))
#define MIRROR(layer) COMMAND("layer-transformed", layer, "'flipX':true")
#define MERGE(layer, target) COMMAND("merged", layer, "'targetLayerId':'" target "'")
#define CLONE(layer, id)                                                                           \
    COMMAND("cloned", layer, "'cloneId':'" id "','rank':'z','options':{'name':'" id "'}")
#define BLOCK(id, name) "{'action':'block-defined','block':{'id':" #id ",'name':'" name "'}}"
#define BLOCK_TO(id, index) "{'action':'block-moved','blockId':" #id ",'toIndex':" #index "}"
#define BLOCKSET(id) "{'action':'blockset-added','blockset':{'id':'" id "','src':'a.png'}}"
#define ON_OBJECTS(action, metadata)                                                               \
    "{'action':'object-" action "','layerName':'o','metadata':{" metadata "}}"
#define OBJECT(id, x, y) ON_OBJECTS("added", "'object':{'id':'" id "','x':" #x ",'y':" #y ",'z':0}")
