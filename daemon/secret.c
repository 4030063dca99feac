#include "daemon/secret.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <jansson.h>
#include <libwebsockets.h>

#include "daemon/host.h"
#include "daemon/setting.h"
#include "storage/files.h"
#include "storage/storage.h"
#include "sync/rules.h"

enum {
    RANDOM_BYTES = 48
};

static enum vx_code take(struct vx_secret *secret, struct vx_str text, const char *origin,
                         struct vx_error *error)
{
    text = vx_str_trimmed(text);
    json_t *checked = json_stringn(text.bytes, text.size);
    bool is_text = checked && text.size && !memchr(text.bytes, '\0', text.size);
    json_decref(checked);
    if (!is_text || text.size >= sizeof secret->text)
        return vx_fail(error, VX_INVALID, "%s must be UTF-8 text of 1 to %zu bytes", origin,
                       sizeof secret->text - 1);
    snprintf(secret->text, sizeof secret->text, "%.*s", (int)text.size, text.bytes);
    vx_access_id(text, secret->id);
    secret->trusted_ms = INT64_MAX;
    return VX_OK;
}

static enum vx_code draw(struct vx_secret *secret, struct vx_error *error)
{
    char bytes[RANDOM_BYTES], text[2 * RANDOM_BYTES];
    int status = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);
    if (status != 0)
        return vx_fail(error, VX_BUSY, "cannot make a secret: %s", uv_strerror(status));
    int size = lws_b64_encode_string_url(bytes, sizeof bytes, text, sizeof text);
    return take(secret, (struct vx_str){text, (size_t)size}, "a secret", error);
}

static enum vx_code read_from(const char *path, struct vx_secret *secret, struct vx_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return vx_file_error(error, "open", path);
    char text[2 * sizeof secret->text];
    size_t size = fread(text, 1, sizeof text, file);
    enum vx_code code = ferror(file) ? vx_file_error(error, "read", path)
                                     : take(secret, (struct vx_str){text, size}, path, error);
    fclose(file);
    return code;
}

static enum vx_code publish(const char *folder, const struct vx_secret *secret, bool replace,
                            struct vx_error *error)
{
    char line[sizeof secret->text + 1];
    snprintf(line, sizeof line, "%s\n", secret->text);
    VX_TRY(vx_make_folder(folder, error));
    return vx_publish_file(folder, VX_SECRET_FILE, vx_str(line), replace, error);
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

/* {ID: {until, secret?}, ...}. The text stays only for as long as it is needed, and the id for
 * ever. */
static enum vx_code read_retired(const char *folder, json_t **retired, struct vx_error *error)
{
    struct vx_path path = vx_path(folder, VX_RETIRED_FILE);
    struct vx_buf text = {0};
    enum vx_code code = VX_OK;
    if (is_missing(path.text))
        *retired = json_object();
    else if ((code = vx_read_whole(path.text, &text, error)) == VX_OK)
        *retired = json_loadb(text.size ? text.bytes : "", text.size, 0, NULL);
    vx_buf_free(&text);
    VX_TRY(code);
    /* jansson's own message could quote a secret. */
    return json_is_object(*retired) ? VX_OK
                                    : vx_fail(error, VX_STORAGE, "%s is damaged", path.text);
}

static int64_t until_ms_of(const json_t *entry)
{
    return json_integer_value(json_object_get(entry, "until"));
}

static enum vx_code load_current(const char *folder, const json_t *retired,
                                 struct vx_secrets *secrets, struct vx_error *error)
{
    const char *given = getenv("VOXSYNC_SECRET");
    struct vx_path path = vx_path(folder, VX_SECRET_FILE);
    *secrets = (struct vx_secrets){.count = 1};
    if (given) {
        VX_TRY(take(secrets->all, vx_str(given), "VOXSYNC_SECRET", error));
        if (!(secrets->ignores_variable = json_object_get(retired, secrets->all->id)))
            return VX_OK;
    }
    if (is_missing(path.text)) {
        VX_TRY(draw(secrets->all, error));
        VX_TRY(publish(folder, secrets->all, false, error));
    }
    return read_from(path.text, secrets->all, error);
}

static enum vx_code load(const char *folder, json_t **retired, struct vx_secrets *secrets,
                         struct vx_error *error)
{
    const char *id = NULL;
    json_t *entry = NULL;
    VX_TRY(read_retired(folder, retired, error));
    VX_TRY(load_current(folder, *retired, secrets, error));
    json_object_foreach(*retired, id, entry) {
        const char *text = json_string_value(json_object_get(entry, "secret"));
        if (!text || until_ms_of(entry) <= vx_clock_ms() || secrets->count == VX_MAX_SECRETS)
            continue;
        VX_TRY(take(&secrets->all[secrets->count], vx_str(text), VX_RETIRED_FILE, error));
        secrets->all[secrets->count++].trusted_ms = until_ms_of(entry);
    }
    return VX_OK;
}

enum vx_code vx_secrets_load(const char *folder, struct vx_secrets *secrets, struct vx_error *error)
{
    json_t *retired = NULL;
    enum vx_code code = load(folder, &retired, secrets, error);
    json_decref(retired);
    return code;
}

/* This and the next keep a rotation from seeming to work while the server keeps its old secret. */
static enum vx_code check_folder(const char *folder, struct vx_error *error)
{
    if (is_missing(vx_path(folder, VX_SECRET_FILE).text) &&
        (!getenv("VOXSYNC_SECRET") || is_missing(vx_path(folder, "lock").text)))
        return vx_fail(
            error, VX_NOT_FOUND,
            "%s has no secret: name a server's --data, and set VOXSYNC_SECRET if it does", folder);
    return VX_OK;
}

static enum vx_code check_server(const char *folder, const json_t *retired,
                                 const struct vx_secret *current, struct vx_error *error)
{
    json_t *client = json_load_file(vx_path(folder, "client.json").text, 0, NULL);
    const char *id = json_string_value(json_object_get(client, "secretId"));
    bool is_known = !id || strcmp(id, current->id) == 0 || json_object_get(retired, id);
    json_decref(client);
    return is_known ? VX_OK
                    : vx_fail(error, VX_CONFLICT,
                              "the server last ran with another secret: VOXSYNC_SECRET must be as "
                              "it is there");
}

static enum vx_code write_retired(const char *folder, json_t *retired,
                                  const struct vx_secret *current, int64_t grace_ms,
                                  struct vx_error *error)
{
    int64_t now_ms = vx_clock_ms();
    const char *id = NULL;
    json_t *entry = NULL;
    int fault = json_object_set_new(
        retired, current->id,
        json_pack("{sIss}", "until", (json_int_t)INT64_MAX, "secret", current->text));
    json_object_foreach(retired, id, entry) {
        if (until_ms_of(entry) > now_ms + grace_ms)
            fault |= json_object_set_new(entry, "until", json_integer(now_ms + grace_ms));
        if (until_ms_of(entry) <= now_ms)
            json_object_del(entry, "secret");
    }
    char *text = fault ? NULL : json_dumps(retired, JSON_INDENT(1));
    enum vx_code code = text ? vx_publish_file(folder, VX_RETIRED_FILE, vx_str(text), true, error)
                             : vx_out_of_memory(error);
    free(text);
    return code;
}

static enum vx_code rotate(const char *folder, json_t **retired, const struct vx_secret *fresh,
                           int64_t grace_ms, struct vx_error *error)
{
    struct vx_secrets secrets;
    VX_TRY(check_folder(folder, error));
    VX_TRY(load(folder, retired, &secrets, error));
    VX_TRY(check_server(folder, *retired, secrets.all, error));
    if (strcmp(fresh->id, secrets.all->id) == 0 || json_object_get(*retired, fresh->id))
        return vx_fail(error, VX_INVALID, "that secret has been used before");
    if (grace_ms && secrets.count == VX_MAX_SECRETS)
        return vx_fail(error, VX_TOO_LARGE, "at most %d secrets can be in their grace period",
                       VX_MAX_SECRETS - 1);
    /* The file that takes the old secret out of use comes last, so a crash changes nothing. */
    bool is_variable = getenv("VOXSYNC_SECRET") && !secrets.ignores_variable;
    if (is_variable)
        VX_TRY(publish(folder, fresh, true, error));
    VX_TRY(write_retired(folder, *retired, secrets.all, grace_ms, error));
    return is_variable ? VX_OK : publish(folder, fresh, true, error);
}

enum vx_code vx_secrets_rotate(const char *folder, const char *file, int64_t grace_ms,
                               struct vx_error *error)
{
    struct vx_secret fresh = {0};
    json_t *retired = NULL;
    VX_TRY(file ? read_from(file, &fresh, error) : draw(&fresh, error));
    if (strlen(fresh.text) < VX_LEAST_SECRET_BYTES)
        return vx_fail(error, VX_INVALID, "a new secret needs at least %d bytes",
                       VX_LEAST_SECRET_BYTES);
    enum vx_code code = rotate(folder, &retired, &fresh, grace_ms, error);
    json_decref(retired);
    return code;
}
