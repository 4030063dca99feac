#include "formats/minecraft/world_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/files.h"
#include "formats/minecraft/extras.h"
#include "formats/minecraft/state.h"

const struct vx_dimension vx_dimensions[VX_DIMENSIONS] = {
    {"overworld", "", -4, VX_MAX_SECTIONS},
    {"the_nether", "DIM-1/", 0, 16},
    {"the_end", "DIM1/", 0, 16},
};

enum vx_code vx_dimension_named(const char *name, const struct vx_dimension **dimension,
                                struct vx_error *error)
{
    struct vx_state wanted = {.name = vx_str(name ? name : vx_dimensions->name)};
    struct vx_str path = vx_state_path(&wanted);
    for (*dimension = vx_dimensions; *dimension < vx_dimensions + VX_DIMENSIONS; ++*dimension) {
        struct vx_str short_name = vx_str((*dimension)->name);
        vx_str_cut(&short_name, '_');
        if (vx_str_is(path, (*dimension)->name) || (path.size && vx_str_equal(path, short_name)))
            return VX_OK;
    }
    return vx_fail(error, VX_INVALID,
                   "the dimension must be overworld, nether or end, not \"%.*s\"",
                   VX_QUOTE(wanted.name));
}

struct vx_pathname vx_pathname(const char *format, ...)
{
    struct vx_pathname path;
    va_list arguments;
    va_start(arguments, format);
    if ((size_t)vsnprintf(path.text, sizeof path.text, format, arguments) >= sizeof path.text)
        *path.text = '\0';
    va_end(arguments);
    return path;
}

struct vx_pathname vx_regions_in(const struct vx_dimension *dimension, int32_t version)
{
    return version >= VX_FOLDERS_VERSION
               ? vx_pathname("dimensions/minecraft/%s/region", dimension->name)
               : vx_pathname("%sregion", dimension->old_folder);
}

bool vx_find_regions(const char *world, const struct vx_dimension *dimension,
                     struct vx_pathname *found)
{
    static const int32_t layouts[] = {VX_FOLDERS_VERSION, 0};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        *found = vx_regions_in(dimension, layouts[i]);
        if (access(vx_pathname("%s/%s/", world, found->text).text, F_OK) == 0)
            return true;
    }
    return false;
}

static int compare_places(const void *first, const void *second)
{
    const struct vx_place *a = first, *b = second;
    return a->z != b->z ? a->z - b->z : a->x - b->x;
}

enum vx_code vx_list_regions(const char *folder, struct vx_buf *places, struct vx_error *error)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return vx_fail_errno(error, "cannot list its regions");
    struct vx_place place;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (vx_region_named(entry->d_name, &place))
            vx_buf_append(places, &place, sizeof place);
    closedir(listing);
    if (places->size)
        qsort(places->bytes, VX_COUNT(places, struct vx_place), sizeof place, compare_places);
    return vx_buf_check(places, error);
}

enum vx_code vx_make_folders(const char *path, struct vx_error *error)
{
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        struct vx_pathname above = vx_pathname("%.*s", (int)(end - path), path);
        if (access(above.text, F_OK) != 0 && mkdir(above.text, 0777) != 0)
            return vx_fail_errno(error, "cannot make a folder");
    }
    return VX_OK;
}

enum vx_code vx_close_written(FILE *file, enum vx_code code, struct vx_error *error)
{
    bool failed = ferror(file);
    failed |= fclose(file) != 0;
    if (failed && code == VX_OK)
        return vx_fail_errno(error, "cannot write it");
    return code;
}

enum vx_code vx_write_into(const char *folder, const char *name, struct vx_str bytes,
                           struct vx_error *error)
{
    VX_TRY(vx_make_folders(folder, error));
    FILE *file = fopen(vx_pathname("%s/%s", folder, name).text, "we");
    if (!file)
        return vx_fail_errno(error, name);
    fwrite(bytes.bytes, 1, bytes.size, file);
    return vx_close_written(file, VX_OK, error);
}

static enum vx_code copy_file(const FTSENT *entry, const char *to, struct vx_error *error)
{
    int in = -1;
    uint64_t size = 0;
    VX_TRY(vx_open_input(entry->fts_path, &in, &size, error));
    int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                   (entry->fts_statp->st_mode & 0777) | S_IWUSR);
    ssize_t sent = out < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(out, in, NULL, INT32_MAX);
    enum vx_code code = sent < 0 ? vx_fail_errno(error, "cannot copy") : VX_OK;
    if (out >= 0)
        close(out);
    close(in);
    return code;
}

static enum vx_code copy_entry(const FTSENT *entry, const char *to, struct vx_error *error)
{
    errno = entry->fts_info == FTS_DC ? ELOOP : entry->fts_errno;
    if (errno)
        return vx_fail_errno(error, "cannot copy");
    if (entry->fts_info == FTS_D)
        return vx_make_folders(to, error);
    return entry->fts_info == FTS_F ? copy_file(entry, to, error) : VX_OK;
}

enum vx_code vx_copy_world(struct vx_job *job, const char *from, const char *to,
                           struct vx_error *error)
{
    struct stat copy;
    struct vx_pathname root = vx_pathname("%s/.", from);
    FTS *walk = stat(to, &copy) == 0
                    ? fts_open((char *[]){root.text, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL)
                    : NULL;
    if (!walk)
        return vx_fail_errno(error, from);
    enum vx_code code = VX_OK;
    for (FTSENT *entry; code == VX_OK && (entry = fts_read(walk));) {
        const char *inner = entry->fts_path + strlen(root.text);
        /* The copy may lie inside the world. */
        if (entry->fts_info == FTS_D && entry->fts_statp->st_ino == copy.st_ino &&
            entry->fts_statp->st_dev == copy.st_dev)
            fts_set(walk, entry, FTS_SKIP);
        else if ((code = copy_entry(entry, vx_pathname("%s%s", to, inner).text, error)) != VX_OK)
            vx_error_prefix(error, "%s%s", from, inner);
        else
            code = vx_job_check(job, error);
    }
    fts_close(walk);
    return code;
}
