#include "formats/format.h"

#include <strings.h>
#include <sys/stat.h>

#include "formats/files.h"
#include "formats/jolly/jolly.h"
#include "formats/minecraft/formats.h"
#include "formats/render/render.h"
#include "formats/vox/vox.h"

static const struct vx_format *const formats[] = {
    &vx_vox_format,   &vx_jolly_format, &vx_gltf_format,   &vx_picture_format, &vx_region_format,
    &vx_world_format, &vx_schem_format, &vx_schem2_format, &vx_bytes_format,   NULL,
};

const struct vx_format *vx_format_named(const char *name)
{
    for (const struct vx_format *const *row = formats; *row; row++)
        if (strcasecmp(name, (*row)->name) == 0 ||
            ((*row)->extension && strcasecmp(name, (*row)->extension + 1) == 0))
            return *row;
    return NULL;
}

void vx_list_formats(struct vx_buf *out, bool written)
{
    const char *joint = "";
    for (const struct vx_format *const *row = formats; *row; row++) {
        if (written ? !(*row)->write : !(*row)->read)
            continue;
        vx_buf_append_str(out, vx_str(joint));
        vx_buf_append_str(out, vx_str((*row)->name));
        joint = ", ";
    }
    vx_buf_append(out, "", 1);
}

static bool has_extension(const char *path, const struct vx_format *format)
{
    const char *dot = strrchr(path, '.');
    return dot && format->extension && strcasecmp(dot, format->extension) == 0;
}

static enum vx_code check_choice(const struct vx_format_options *options,
                                 const struct vx_format *format, bool written,
                                 struct vx_error *error)
{
    if (!format) {
        struct vx_buf names = {0};
        vx_list_formats(&names, written);
        vx_error_set(error, VX_INVALID, "%s; --format takes %s",
                     written ? "its extension names no format" : "it is in no known format",
                     names.failed ? "a format's name" : names.bytes);
        vx_buf_free(&names);
        return VX_INVALID;
    }
    if (written ? !format->write : !format->read)
        return vx_fail(error, VX_INVALID, "the format %s can only be %s", format->name,
                       written ? "imported" : "exported");
    const struct {
        const char *name, *value;
        unsigned trait;
    } own[] = {{"dimension", options->dimension, VX_TAKES_DIMENSION},
               {"blocks", options->blocks, VX_TAKES_BLOCKS},
               {"onto", options->onto, VX_TAKES_ONTO},
               {"view", options->view, VX_TAKES_VIEW}};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (own[i].value && !(format->traits & own[i].trait))
            return vx_fail(error, VX_INVALID, "the format %s takes no --%s", format->name,
                           own[i].name);
    return VX_OK;
}

/* Content counts for more than the extension. That alone gets the file its reader's diagnosis. */
static const struct vx_format *recognise(const struct vx_sample *sample)
{
    const struct vx_format *best = NULL;
    int best_score = 0;
    for (const struct vx_format *const *row = formats; *row; row++) {
        int score =
            2 * ((*row)->sniff && (*row)->sniff(sample)) + has_extension(sample->path, *row);
        if (score > best_score) {
            best = *row;
            best_score = score;
        }
    }
    return best;
}

/* What people take for a file that can be imported. */
static enum vx_code refuse_relatives(const struct vx_sample *sample, struct vx_error *error)
{
    static const struct {
        const char *start, *advice;
    } rows[] = {
        {"PK\3\4", "a zip archive: import what is in it, unless that is a Bedrock world"},
        {"\x89PNG", "a picture, which can only be exported"},
        {"glTF", "a mesh, which can only be exported"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        size_t size = strlen(rows[i].start);
        if (sample->head.size >= size && memcmp(sample->head.bytes, rows[i].start, size) == 0)
            return vx_fail(error, VX_INVALID, "it is %s", rows[i].advice);
    }
    return VX_OK;
}

enum vx_code vx_format_to_read(const struct vx_format_options *options, const char *path,
                               const struct vx_format **format, struct vx_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return vx_fail_errno(error, "cannot read it");
    struct vx_sample sample = {path, S_ISDIR(status.st_mode), (uint64_t)status.st_size, {0}};
    struct vx_buf head = {0};
    enum vx_code code =
        sample.is_folder ? VX_OK : vx_read_start(path, VX_SAMPLE_BYTES, &head, error);
    sample.head = vx_buf_str(&head);
    *format = options->format ? options->format : recognise(&sample);
    if (code == VX_OK && !options->format)
        code = refuse_relatives(&sample, error);
    vx_buf_free(&head);
    VX_TRY(code);
    VX_TRY(check_choice(options, *format, false, error));
    if (sample.is_folder && !((*format)->traits & VX_READS_FOLDERS))
        return vx_fail(error, VX_INVALID, "it is a folder, not a %s file", (*format)->name);
    return VX_OK;
}

enum vx_code vx_format_to_write(const struct vx_format_options *options, const char *path,
                                const struct vx_format **format, struct vx_error *error)
{
    *format = options->format;
    for (const struct vx_format *const *row = formats; !*format && *row; row++)
        if (has_extension(path, *row))
            *format = *row;
    if (!*format && (options->onto || !strchr(basename(path), '.')))
        *format = &vx_world_format;
    return check_choice(options, *format, true, error);
}
