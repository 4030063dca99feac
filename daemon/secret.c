#include "daemon/secret.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <libwebsockets.h>
#include <uv.h>

#include "daemon/setting.h"
#include "storage/files.h"

enum {
    RANDOM_BYTES = 48
};

static enum vx_code create(const char *folder, struct vx_error *error)
{
    char bytes[RANDOM_BYTES], text[2 * RANDOM_BYTES];
    int status = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);
    if (status != 0)
        return vx_fail(error, VX_BUSY, "cannot make a secret: %s", uv_strerror(status));
    int size = lws_b64_encode_string_url(bytes, sizeof bytes, text, sizeof text);
    text[size++] = '\n';
    VX_TRY(vx_make_folder(folder, error));
    return vx_publish_file(folder, "secret", (struct vx_str){text, (size_t)size}, false, error);
}

static enum vx_code take(struct vx_secret *secret, struct vx_str text, const char *origin,
                         struct vx_error *error)
{
    text = vx_str_trimmed(text);
    if (text.size == 0 || text.size >= sizeof secret->text || memchr(text.bytes, '\0', text.size))
        return vx_fail(error, VX_INVALID, "%s must be UTF-8 text of 1 to %zu bytes", origin,
                       sizeof secret->text - 1);
    snprintf(secret->text, sizeof secret->text, "%.*s", (int)text.size, text.bytes);
    return VX_OK;
}

enum vx_code vx_secret_load(const char *folder, struct vx_secret *secret, struct vx_error *error)
{
    const char *given = getenv("VOXSYNC_SECRET");
    if (given)
        return take(secret, vx_str(given), "VOXSYNC_SECRET", error);
    struct vx_path path = vx_path(folder, "secret");
    if (access(path.text, F_OK) != 0 && errno == ENOENT)
        VX_TRY(create(folder, error));
    FILE *file = fopen(path.text, "re");
    if (!file)
        return vx_file_error(error, "open", path.text);
    char text[2 * sizeof secret->text];
    size_t size = fread(text, 1, sizeof text, file);
    enum vx_code code = ferror(file) ? vx_file_error(error, "read", path.text)
                                     : take(secret, (struct vx_str){text, size}, path.text, error);
    fclose(file);
    return code;
}
