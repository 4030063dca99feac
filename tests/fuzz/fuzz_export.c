/* What exports read: definitions, properties, and the NBT in voxels' data and attachments, all of
 * which any editor can write. The script's values are commands; {y, datum, attachment}, which
 * gives the layer "a" a chunk with those tags (tags.h); and {to}, which picks one of `names`. */
#include "fuzz.h"
#include "lines.h"
#include "porter.h"
#include "script.h"
#include "support/chunks.h"
#include "tags.h"

static const char *const names[] = {"out.schem", "r.0.0.mca", "world",  "out.vox",
                                    "out.json",  "out.glb",   "out.png"};

static void give_data(const struct vx_value *data)
{
    static uint16_t entries[VX_CHUNK_CELLS];
    struct vx_datum given[2] = {{0}, {.index = VX_ATTACHMENT}};
    struct vx_chunk *chunk = vx_chunk_new(&(vx_cell){vx_cell_of(1 << 8, 0)}, 1, entries);
    struct vx_buf text = {0};
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        put_tags(&text, field(data, i ? "attachment" : "datum"));
        given[i].bytes = vx_record_new(vx_buf_str(&text));
        text.size = 0;
    }
    assert_true(vx_chunk_give_data(chunk, given, COUNT_OF(given)));
    print_chunk(&text, (struct vx_point){.y = (int16_t)script_number(data, "y")}, chunk);
    try_submit(&porter.document, COMMAND("chunks-replaced", "a", "'chunks':[%s]"), text.bytes);
    vx_release(given[0].bytes);
    vx_release(given[1].bytes);
    vx_buf_free(&text);
}

static void run(struct vx_str input)
{
    struct script script = script_of(input);
    uint64_t format = 0;
    porter_start();
    for (struct cue cue; script_next(&script, &cue);) {
        if (is_command(&cue.value))
            apply_values(&porter.document, &cue.value, 1);
        else if (vx_field(&cue.value, "datum") && vx_field(&cue.value, "attachment"))
            give_data(&cue.value);
        else
            format = (uint64_t)script_number(&cue.value, "to");
    }
    porter_export(names[format % COUNT_OF(names)]);
    porter_end();
    vx_arena_free(&script.arena);
}

#define COARSE_BIOMES "{'palette':['minecraft:plains','desert'],'data':" LONG_ARRAY(1, "5") "}"
#define FINE_BIOMES "{'palette':['','desert'],'data':" LONG_ARRAY(64, "5") "}"

static const char game_content[] =
    "{'action':'added','layerId':'a','metadata':{'name':'a','options':{'properties':"
    "{'schematicSize':{'x':20,'y':2,'z':1},'schematicPivot':{'x':1,'y':0,'z':0}}}}}\n"
    "{'action':'block-defined','block':{'id':1,'name':'minecraft:oak_stairs','state':"
    "{'facing':'east','half':'top','shape':'inner_left'}}}\n"
    "{'y':0,'datum':{'DataVersion':3465,'id':'minecraft:chest','Items':[{'id':'x'}]},"
    "'attachment':{'DataVersion':3465,'world':true,'Y':0,'biomes':" COARSE_BIOMES
    ",'block_biomes':" FINE_BIOMES ",'column':{'xPos':0,'yPos':-4,'zPos':0,'Status':'full',"
    "'block_ticks':[{'x':1}]}}}\n"
    "['a',17,0,0,1,5]\n";

static void make_seeds(void)
{
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        struct vx_buf lines = {0};
        print(&lines, "{'to':%zu}\n%s", i / 2, i % 2 ? game_content : "");
        if (i % 2 == 0)
            print_furniture(&lines);
        sow(&lines);
    }
}

const struct target target = {run, make_seeds, .takes_scripts = true};
