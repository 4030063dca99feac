#include "formats/minecraft/level.h"

#include <unistd.h>

#include "formats/deflation.h"
#include "formats/files.h"
#include "formats/minecraft/biomes.h"
#include "formats/minecraft/nbt_write.h"

enum {
    ANVIL_FORMAT = 19133,
    CREATIVE = 1,
    MAX_LEVEL_BYTES = 64 << 20,
    LEVEL = 6,
};

static void put_generation(struct vx_buf *out, const char *name)
{
    vx_nbt_open(out, name);
    vx_nbt_put_long(out, "seed", 0);
    vx_nbt_open(out, "dimensions");
    for (size_t i = 0; i < VX_DIMENSIONS; i++) {
        struct vx_pathname id = vx_pathname("minecraft:%s", vx_dimensions[i].name);
        vx_nbt_open(out, id.text);
        vx_nbt_put_text(out, "type", id.text);
        vx_nbt_open(out, "generator");
        vx_nbt_put_text(out, "type", "minecraft:flat");
        vx_nbt_open(out, "settings");
        vx_nbt_put_text(out, "biome", VX_DEFAULT_BIOME);
        vx_nbt_put_list(out, "layers", VX_NBT_COMPOUND, 0);
        vx_nbt_put_list(out, "structure_overrides", VX_NBT_STRING, 0);
        /* 1.18 and 1.18.1 ask for this instead. */
        vx_nbt_open(out, "structures");
        vx_nbt_open(out, "structures");
        for (int open = 0; open < 5; open++)
            vx_nbt_close(out);
    }
    vx_nbt_close(out);
    vx_nbt_close(out);
}

/* The game has had two forms of it, and passes over the other. */
static void put_spawn(struct vx_buf *out, struct vx_point spawn)
{
    vx_nbt_put_int(out, "SpawnX", spawn.x);
    vx_nbt_put_int(out, "SpawnY", spawn.y);
    vx_nbt_put_int(out, "SpawnZ", spawn.z);
    vx_nbt_open(out, "spawn");
    vx_nbt_put_text(out, "dimension", "minecraft:overworld");
    vx_nbt_put_ints(out, "pos", (int32_t[]){spawn.x, spawn.y, spawn.z}, 3);
    for (size_t i = 0; i < 2; i++) {
        vx_nbt_put_head(out, VX_NBT_FLOAT, vx_str(i ? "pitch" : "yaw"));
        vx_put_be(out, 0, sizeof(float));
    }
    vx_nbt_close(out);
}

static void put_level(struct vx_buf *out, int32_t version, struct vx_point spawn)
{
    vx_nbt_open(out, "");
    vx_nbt_open(out, "Data");
    vx_nbt_put_int(out, "DataVersion", version);
    vx_nbt_put_int(out, "version", ANVIL_FORMAT);
    vx_nbt_open(out, "Version");
    vx_nbt_put_int(out, "Id", version);
    vx_nbt_put_text(out, "Name", "voxsync");
    vx_nbt_put_text(out, "Series", "main");
    vx_nbt_put_byte(out, "Snapshot", 0);
    vx_nbt_close(out);
    vx_nbt_put_text(out, "LevelName", "voxsync");
    vx_nbt_put_int(out, "GameType", CREATIVE);
    vx_nbt_put_byte(out, "allowCommands", 1);
    vx_nbt_put_byte(out, "initialized", 1);
    vx_nbt_put_long(out, "LastPlayed", 0);
    put_spawn(out, spawn);
    if (version < VX_FOLDERS_VERSION)
        put_generation(out, "WorldGenSettings");
    vx_nbt_close(out);
    vx_nbt_close(out);
}

/* Frees `nbt`. */
static enum vx_code save(const char *folder, const char *name, struct vx_buf *nbt,
                         struct vx_error *error)
{
    struct vx_buf packed = {.failed = nbt->failed};
    vx_compress(VX_GZIP, LEVEL, vx_buf_str(nbt), &packed);
    vx_buf_free(nbt);
    enum vx_code code = vx_buf_check(&packed, error);
    if (code == VX_OK)
        code = vx_write_into(folder, name, vx_buf_str(&packed), error);
    vx_buf_free(&packed);
    return code;
}

enum vx_code vx_level_write(const char *world, int32_t version, struct vx_point spawn,
                            struct vx_error *error)
{
    struct vx_buf level = {0}, generation = {0};
    put_level(&level, version, spawn);
    VX_TRY(save(world, "level.dat", &level, error));
    if (version < VX_FOLDERS_VERSION)
        return VX_OK;
    vx_nbt_open(&generation, "");
    vx_nbt_put_int(&generation, "DataVersion", version);
    put_generation(&generation, "data");
    vx_nbt_close(&generation);
    return save(vx_pathname("%s/data/minecraft", world).text, "world_gen_settings.dat", &generation,
                error);
}

int32_t vx_level_version(const char *world, int32_t fallback)
{
    struct vx_error unread;
    struct vx_inflow file = {0};
    struct vx_buf kept = {0};
    struct vx_nbt root = {0};
    int fd = -1;
    uint64_t size = 0;
    if (vx_open_input(vx_pathname("%s/level.dat", world).text, &fd, &size, &unread) != VX_OK)
        return fallback;
    if (vx_inflow_open(&file, fd, &unread) == VX_OK)
        vx_nbt_sieve(&file, MAX_LEVEL_BYTES, &kept, &root, &unread);
    int32_t version =
        vx_version_in(vx_nbt_field(vx_nbt_field(root, "Data"), "DataVersion"), fallback);
    vx_inflow_close(&file);
    vx_buf_free(&kept);
    close(fd);
    return version;
}
