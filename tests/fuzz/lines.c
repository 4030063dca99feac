#include "lines.h"

#include "fuzz.h"
#include "script.h"
#include "support/scene.h"
#include "support/script.h"

void print_commands(struct vx_buf *out, uint64_t seed, unsigned count)
{
    struct scene scene = scene_of(seed);
    print(out, ADD_LAYER("a") "\n" ADD_LAYER("b") "\n" ADD_LAYER("c") "\n");
    while (count--) {
        scene_command(&scene, out);
        print(out, "\n");
    }
}

void print_furniture(struct vx_buf *out)
{
    static const char *const commands[] = {
        COMMAND("added", "a", "'name':'a','options':{'properties':{'p':[1.5,null,'s']}}"),
        ROW("a", -3, 20, 1),
        COMMAND("chunks-replaced", "a", "'chunks':[[0,-2,0,'eJxjZGBkYGBnYAAAACsACg==']]"),
        COMMAND("added", "land", "'name':'l','options':{'generator':{'name':'flat','seed':3}}"),
        COMMAND("terrain-generated", "land", "'min':" AT(0) ",'max':{'x':2,'y':1,'z':2}"),
        COMMAND("template-captured", "a", "'templateId':'t','name':'t'"),
        "{'action':'object-layer-added','layerName':'o'}",
        ON_OBJECTS("added", "'object':{'id':'i','x':0.5,'y':2,'z':0,'width':1,'color':'#ffffff'}"),
        "{'action':'blockset-added','blockset':{'id':'s','src':'a.png','slot':0,'tileSize':16,"
        "'cols':8,'rows':8}}",
        "{'action':'block-defined','block':{'id':1,'name':'n','shapeId':'stair',"
        "'shapeTransform':1,'collidable':false,'alphaMode':'mask','defaultTexture':[1,0],"
        "'faceTextures':{'top':{'col':1,'row':2,'blocksetId':'s'}},'color':'#cfeef555',"
        "'materialGroup':'g','properties':{'a':1},'state':{'b':'c'}}}",
        "{'action':'material-group-defined','group':{'id':'g','metalness':1}}",
        "{'action':'blend-group-defined','group':{'id':'g','width':3}}",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        print(out, "%s\n", commands[i]);
}

void sow_in_both_spellings(struct vx_buf *lines)
{
    struct vx_buf packed = {0};
    struct script script = script_of(vx_buf_str(lines));
    for (struct cue cue; script_next(&script, &cue); script_put(&packed, VX_MSGPACK, &cue.value))
        require(!cue.is_malformed, "a seed is no JSON: %.*s", (int)cue.bytes.size, cue.bytes.bytes);
    vx_arena_free(&script.arena);
    sow(&packed);
    sow(lines);
}

void sow_texts(const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct vx_buf lines = {0};
        print(&lines, "%s", texts[i]);
        sow_in_both_spellings(&lines);
    }
}
