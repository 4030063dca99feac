/* MagicaVoxel's files. The script's values are chunks, [name, field, ...], and damage to the file
 * (damage.h). What is malformed goes in as it is. */
#include "damage.h"
#include "doc/bytes.h"
#include "fuzz.h"
#include "lines.h"
#include "porter.h"

enum {
    MAIN_SIZE_AT = 16,
    COLORS = 256,
};

static void put_int(struct vx_buf *out, uint64_t number)
{
    uint8_t bytes[4];
    vx_write_le(bytes, number, sizeof bytes);
    vx_buf_append(out, bytes, sizeof bytes);
}

/* Counts the bytes behind the place `from`. */
static void set_size(struct vx_buf *file, size_t at, size_t from)
{
    if (file->size >= from)
        vx_write_le((uint8_t *)file->bytes + at, file->size - from, 4);
}

/* A map is a dictionary, and true a whole palette. */
static void put_field(struct vx_buf *out, const struct vx_value *value)
{
    if (value->type == VX_INT) {
        put_int(out, (uint64_t)value->integer);
    } else if (value->type == VX_STR || value->type == VX_BIN) {
        put_int(out, value->size);
        vx_buf_append_str(out, vx_value_str(value));
    } else if (value->type == VX_MAP) {
        put_int(out, value->size);
        for (size_t i = 0; i < 2 * (size_t)value->size; i++)
            put_field(out, &value->items[i]);
    } else if (value->type == VX_BOOL) {
        for (uint64_t i = 0; i < COLORS; i++)
            put_int(out, i * 0x01070503);
    }
}

static void add_chunk(struct vx_buf *file, const struct vx_value *chunk)
{
    vx_buf_append_str(file, vx_value_str(chunk->items));
    size_t size_at = file->size;
    put_int(file, 0);
    put_int(file, 0);
    for (size_t i = 1; i < chunk->size; i++)
        put_field(file, &chunk->items[i]);
    set_size(file, size_at, size_at + 8);
    set_size(file, MAIN_SIZE_AT, MAIN_SIZE_AT + 4);
}

static void run(struct vx_str input)
{
    struct script script = script_of(input);
    struct vx_buf file = {0};
    vx_buf_append_str(&file, (struct vx_str)BYTES("VOX \x96\0\0\0MAIN\0\0\0\0\0\0\0\0"));
    for (struct cue cue; script_next(&script, &cue);) {
        if (cue.is_malformed)
            vx_buf_append_str(&file, cue.bytes);
        else if (cue.value.type == VX_ARRAY && cue.value.size && cue.value.items->type == VX_STR)
            add_chunk(&file, &cue.value);
        else
            damage_file(&file, &cue);
    }
    porter_start();
    porter_import("in.vox", vx_buf_str(&file));
    if (input.size % 4 == 0)
        porter_export("out.vox");
    porter_end();
    vx_buf_free(&file);
    vx_arena_free(&script.arena);
}

/* A voxel is x, y, z and its colour, from the lowest byte. */
#define MODEL "['SIZE',20,2,3]\n['XYZI',3,16777216,33554451,50462977]\n"

static const char *const texts[] = {
    MODEL,
    MODEL "['RGBA',true]\n"
          "['MATL',1,{'_type':'_metal','_metal':'0.5','_rough':'0.25'}]\n"
          "['MATL',2,{'_type':'_glass','_alpha':'0.5','_trans':'1'}]\n"
          "['MATL',3,{'_type':'_emit','_emit':'1','_weight':'0'}]\n"
          "['MATT',3,2,1056964608]\n",
    MODEL MODEL "['nTRN',0,{},1,-1,-1,1,{}]\n"
                "['nGRP',1,{},2,2,4]\n"
                "['nTRN',2,{'_name':'n'},3,-1,0,1,{'_r':'17','_t':'5 -6 7'}]\n"
                "['nSHP',3,{},1,0,{}]\n"
                "['nTRN',4,{'_hidden':'1'},5,-1,1,1,{'_t':'0 0 0'}]\n"
                "['nSHP',5,{},2,1,{'_f':'0'},0,{'_f':'1'}]\n"
                "['LAYR',0,{'_name':'low'},-1]\n"
                "['LAYR',1,{'_hidden':'1'},-1]\n",
    MODEL "{'poke':[24,13]}\n{'cut':-1}\n",
};

static void make_seeds(void)
{
    sow_texts(texts, COUNT_OF(texts));
}

const struct target target = {run, make_seeds, .takes_scripts = true};
