/* Anvil's region files. The script's values are columns, {slot, as, tags}, where `as` is the
 * file's number for the compression and `tags` as in tags.h; and damage to the file (damage.h). */
#include <lz4.h>
#include <xxhash.h>

#include "damage.h"
#include "doc/bytes.h"
#include "formats/deflation.h"
#include "formats/minecraft/nbt_write.h"
#include "formats/minecraft/region_file.h"
#include "fuzz.h"
#include "lines.h"
#include "porter.h"
#include "tags.h"

/* As Java's LZ4BlockOutputStream writes it. */
static void put_lz4(struct vx_buf *out, struct vx_str plain)
{
    uint8_t head[21] = "LZ4Block\x20";
    if (!plain.bytes)
        return;
    int room = LZ4_compressBound((int)plain.size);
    assert_true(vx_buf_reserve(out, sizeof head + (size_t)room));
    char *block = out->bytes + out->size + sizeof head;
    size_t size = (size_t)LZ4_compress_default(plain.bytes, block, (int)plain.size, room);
    vx_write_le(vx_write_le(vx_write_le(head + 9, size, 4), plain.size, 4),
                XXH32(plain.bytes, plain.size, 0x9747b28c) & 0x0fffffff, 4);
    vx_buf_append(out, head, sizeof head);
    out->size += size;
}

static void put_stream(struct vx_buf *out, unsigned compression, const struct vx_value *tags)
{
    struct vx_buf plain = {0};
    put_tags(&plain, tags);
    if (compression == VX_AS_GZIP || compression == VX_AS_ZLIB)
        vx_compress(compression == VX_AS_GZIP ? VX_GZIP : VX_ZLIB, 1, vx_buf_str(&plain), out);
    else if (compression == VX_AS_LZ4)
        put_lz4(out, vx_buf_str(&plain));
    else
        vx_buf_append_str(out, vx_buf_str(&plain));
    vx_buf_free(&plain);
}

static void pad(struct vx_buf *file)
{
    static const char zeros[VX_SECTOR_BYTES];
    while (file->size < VX_REGION_HEADER_BYTES || file->size % VX_SECTOR_BYTES)
        vx_buf_append(file, zeros, VX_SECTOR_BYTES - file->size % VX_SECTOR_BYTES);
}

static void add_column(struct vx_buf *file, const struct vx_value *column)
{
    unsigned slot = (unsigned)script_number(column, "slot") % VX_REGION_SLOTS;
    unsigned compression = (uint8_t)script_number(column, "as");
    struct vx_buf stream = {0}, place = {0};
    put_stream(&stream, compression & ~(unsigned)VX_EXTERNAL, field(column, "tags"));
    if (compression & VX_EXTERNAL) {
        char name[32];
        snprintf(name, sizeof name, "c.%u.%u.mcc", slot % VX_REGION_EDGE, slot / VX_REGION_EDGE);
        porter_write(name, vx_buf_str(&stream));
        stream.size = 0;
    }
    pad(file);
    vx_put_be(&place, file->size / VX_SECTOR_BYTES << 8 | 1, 4);
    memcpy(file->bytes + 4 * (size_t)slot, place.bytes, place.size);
    vx_put_be(file, stream.size + 1, 4);
    vx_put_be(file, compression, 1);
    vx_buf_append_str(file, vx_buf_str(&stream));
    vx_buf_free(&stream);
    vx_buf_free(&place);
}

static void run(struct vx_str input)
{
    struct script script = script_of(input);
    struct vx_buf file = {0};
    porter_start();
    for (struct cue cue; script_next(&script, &cue);)
        if (!damage_file(&file, &cue) && vx_field(&cue.value, "tags"))
            add_column(&file, &cue.value);
    porter_import(input.size % 7 ? "r.0.0.mca" : "unnamed.mca", vx_buf_str(&file));
    if (input.size % 8 == 0)
        porter_export("world");
    porter_end();
    vx_buf_free(&file);
    vx_arena_free(&script.arena);
}

#define COLUMN(slot, as, tags) LINE("{'slot':" #slot ",'as':" #as ",'tags':{" tags "}}")
#define PALETTE                                                                                    \
    "[{'Name':'minecraft:air'},{'Name':'minecraft:oak_stairs','Properties':{'facing':'east'}}]"
#define CELLS LONG_ARRAY(256, "1,16,0")
#define ENTITIES "[{'id':'minecraft:chest','x':0,'y':0,'z':0,'Items':[{'id':'x'}]}]"
#define BIOMES "{'palette':['minecraft:plains','desert'],'data':" LONG_ARRAY(1, "5") "}"
#define MODERN                                                                                     \
    "'DataVersion':3465,'xPos':0,'zPos':0,'yPos':-4,'Status':'minecraft:full','block_entities'"    \
    ":" ENTITIES ",'sections':[{'Y':0,'block_states':{'palette':" PALETTE ",'data':" CELLS         \
    "},'biomes':" BIOMES "},{'Y':1,'biomes':{'palette':['beach']}}]"
#define TERSE                                                                                      \
    "'DataVersion':5023,'Status':'carvers','sections':[{'Y':-1,'block_states':{'palette':"         \
    "['stone']}},{'Y':2,'block_states':{'palette':[{'':'dirt'},{'id':'rail','properties':"         \
    "{'shape':'north_south'}}],'data':" CELLS "}}]"
#define SPANNING                                                                                   \
    "'DataVersion':1631,'Level':{'xPos':33,'zPos':-1,'TileEntities':" ENTITIES ",'Sections':[{"    \
    "'Y':0,'Palette':" PALETTE ",'BlockStates':" CELLS "}]}"
#define NIBBLES BYTE_ARRAY(2048, "0,17")
#define NUMBERED                                                                                   \
    "'Level':{'xPos':0,'zPos':0,'Sections':[{'Y':0,'Blocks':" BYTE_ARRAY(                          \
        4096, "1,0,53") ",'Add':" NIBBLES ",'Data':" NIBBLES "}]}"

static const char *const texts[] = {
    COLUMN(0, 2, MODERN),
    COLUMN(0, 3, TERSE) COLUMN(1, 130, MODERN),
    COLUMN(33, 1, SPANNING),
    COLUMN(1023, 4, NUMBERED),
    COLUMN(0, 4, TERSE) LINE("{'poke':[8206,9]}") LINE("{'cut':-1}"),
    COLUMN(0, 3, TERSE) LINE("{'poke':[4,0,0,2,1]}"),
};

static void make_seeds(void)
{
    sow_texts(texts, COUNT_OF(texts));
}

const struct target target = {run, make_seeds, .takes_scripts = true};
