/* Sponge schematics. The script's values are tags (tags.h), then damage to them (damage.h), and
 * after {do: "gzip"} damage to the compressed file. What is malformed goes in as it is. */
#include "damage.h"
#include "formats/deflation.h"
#include "fuzz.h"
#include "lines.h"
#include "porter.h"
#include "tags.h"

static void run(struct vx_str input)
{
    struct script script = script_of(input);
    struct vx_buf file = {0};
    for (struct cue cue; script_next(&script, &cue);) {
        if (vx_field_is(&cue.value, "do", "gzip")) {
            struct vx_buf plain = file;
            file = (struct vx_buf){0};
            vx_compress(VX_GZIP, 1, vx_buf_str(&plain), &file);
            vx_buf_free(&plain);
        } else if (cue.is_malformed) {
            vx_buf_append_str(&file, cue.bytes);
        } else if (!damage_file(&file, &cue)) {
            put_tags(&file, &cue.value);
        }
    }
    porter_start();
    porter_import("in.schem", vx_buf_str(&file));
    if (input.size % 4 == 0)
        porter_export("out.schem");
    porter_end();
    vx_buf_free(&file);
    vx_arena_free(&script.arena);
}

#define SIZE "'Width':" SHORT(17) ",'Height':" SHORT(2) ",'Length':" SHORT(3)
#define PALETTE "{'minecraft:air':0,'minecraft:oak_stairs[facing=east,half=top]':1,'chest':200}"
#define CELLS BYTE_ARRAY(153, "1,200,1")
#define ENTITY "'Id':'minecraft:chest','Pos':" INT_ARRAY("1,0,0")
#define OFFSET INT_ARRAY("1,2,-3")
#define BIOMES BYTE_ARRAY(102, "0,1,1")
#define FLAT_BIOMES BYTE_ARRAY(51, "0")

static const char *const texts[] = {
    ("{'Schematic':{'Version':3,'DataVersion':3465," SIZE ",'Offset':" OFFSET ",'Entities':[{}],"
     "'Blocks':{'Palette':" PALETTE ",'Data':" CELLS ",'BlockEntities':[{" ENTITY
     ",'Data':{'a':1}}]},"
     "'Biomes':{'Palette':{'plains':0,'desert':1},'Data':" BIOMES "}}}\n"
     "{'do':'gzip'}\n"),
    ("{'Version':2," SIZE ",'Metadata':{'WEOffsetX':1,'WEOffsetY':0,'WEOffsetZ':-1},"
     "'Palette':" PALETTE ",'BlockData':" CELLS ",'BlockEntities':[{" ENTITY "}],"
     "'BiomePalette':{'plains':0},'BiomeData':" FLAT_BIOMES "}\n"),
    ("{'Version':1," SIZE ",'Palette':" PALETTE ",'BlockData':" CELLS ",'TileEntities':[{" ENTITY
     "}]}\n"
     "{'poke':[-9,1]}\n{'do':'gzip'}\n{'cut':-1}\n"),
};

static void make_seeds(void)
{
    sow_texts(texts, COUNT_OF(texts));
}

const struct target target = {run, make_seeds, .takes_scripts = true};
