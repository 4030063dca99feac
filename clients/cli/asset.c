/* voxsync asset put, get, list and delete. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "ask.h"

static void describe_uploaded(const json_t *asset)
{
    print_line(text_of(asset, "hash"));
}

static void describe_assets(const json_t *result)
{
    const json_t *assets = json_object_get(result, "assets"), *asset;
    size_t i;
    json_array_foreach(assets, i, asset) {
        put_inert(stdout, text_of(asset, "hash"));
        printf("  %lld bytes\n", number_of(asset, "bytes"));
    }
}

static void describe_deleted(const json_t *asset)
{
    printf("deleted asset ");
    print_line(text_of(asset, "hash"));
}

static enum exit_status upload(const struct invocation *call, const void *image, size_t size)
{
    struct voxsync_error error;
    char *text = NULL;
    if (voxsync_put_asset(&call->server, call->operands[0], image, size, &text, &error) !=
        VOXSYNC_OK)
        return report(&error);
    json_t *asset = json_loads(text, 0, NULL);
    free(text);
    return asset ? present(call, asset, describe_uploaded)
                 : complain(EXIT_FAILED, "cannot read the result");
}

static enum exit_status put(const struct invocation *call, const char *path)
{
    size_t room = VOXSYNC_MAX_ASSET_BYTES + 1; /* Enough to tell that a file is too large. */
    char *image = malloc(room);
    FILE *file = image ? fopen(path, "rb") : NULL;
    size_t size = file ? fread(image, 1, room, file) : 0;
    enum exit_status status =
        file && !ferror(file) ? upload(call, image, size)
                              : complain(EXIT_FAILED, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(image);
    return status;
}

static enum exit_status get(const struct invocation *call, const char *hash, const char *path)
{
    struct voxsync_error error;
    void *image = NULL;
    size_t size = 0;
    if (voxsync_get_asset(&call->server, call->operands[0], hash, &image, &size, &error) !=
        VOXSYNC_OK)
        return report(&error);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(image, 1, size, file) == size;
    written = file && fclose(file) == 0 && written;
    enum exit_status status =
        written ? EXIT_OK : complain(EXIT_FAILED, "cannot write %s: %s", path, strerror(errno));
    free(image);
    return status;
}

enum exit_status run_asset(const struct invocation *call)
{
    struct invocation rest = *call;
    const char *verb = *rest.operands++, *first = rest.operands[1];
    const char *second = first ? rest.operands[2] : NULL;
    if (strcmp(verb, "put") == 0 && first && !second)
        return put(&rest, first);
    if (strcmp(verb, "get") == 0 && second)
        return get(&rest, first, second);
    if (strcmp(verb, "list") == 0 && !first)
        return request(&rest, "asset.list", describe_assets);
    if (strcmp(verb, "delete") != 0 || !first || second)
        return complain(EXIT_WRONG_CALL, "usage: voxsync asset put DOC FILE, get DOC HASH FILE, "
                                         "list DOC or delete DOC HASH");
    set_text(call->params, "hash", first);
    return request(&rest, "asset.delete", describe_deleted);
}
