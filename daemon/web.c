#include "daemon/web.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <uv.h>

#define FOLDER "/../share/voxsync/web"
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "                 \
    "img-src 'self' blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "        \
    "frame-ancestors 'none'"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"

enum {
    URL_BYTES = 256,
    HEADER_BYTES = 1024,
    TAG_BYTES = 64,
};

struct file {
    char path[PATH_MAX + URL_BYTES];
    const char *type;
    bool is_gzip;
    char tag[TAG_BYTES];
};

static const char *type_of(const char *path)
{
    static const struct {
        const char *ending, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".wasm", "application/wasm"},
        {".json", "application/json"},
        {".txt", "text/plain; charset=utf-8"},
        {".png", "image/png"},
        {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < sizeof types / sizeof *types; i++)
        if (strcmp(ending, types[i].ending) == 0)
            return types[i].type;
    return NULL;
}

static bool header_has(struct lws *wsi, enum lws_token_indexes name, const char *text)
{
    char value[HEADER_BYTES];
    return lws_hdr_copy(wsi, value, sizeof value, name) > 0 && strstr(value, text);
}

/* No name in it may start with a dot, so it cannot leave the folder. */
static bool is_plain(struct vx_str url, char text[URL_BYTES])
{
    snprintf(text, URL_BYTES, "%.*s", (int)url.size, url.bytes);
    return text[0] == '/' && strspn(text, NAME_CHARACTERS) == url.size && !strstr(text, "/.");
}

static bool is_file(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static bool find(struct lws *wsi, struct vx_str url, struct file *file)
{
    char name[URL_BYTES], program[PATH_MAX];
    size_t size = sizeof program;
    struct stat status;
    if (!is_plain(url, name) || uv_exepath(program, &size) != 0)
        return false;
    int length = snprintf(file->path, sizeof file->path, "%s" FOLDER "%s%s", dirname(program), name,
                          name[url.size - 1] == '/' ? "index.html" : "");
    if ((size_t)length + sizeof ".gz" > sizeof file->path || !(file->type = type_of(file->path)))
        return false;
    memcpy(file->path + length, ".gz", sizeof ".gz");
    file->is_gzip =
        header_has(wsi, WSI_TOKEN_HTTP_ACCEPT_ENCODING, "gzip") && is_file(file->path, &status);
    if (!file->is_gzip) {
        file->path[length] = '\0';
        if (!is_file(file->path, &status))
            return false;
    }
    /* Not by the time of modification, which packages and images may set to a fixed one. */
    snprintf(file->tag, sizeof file->tag, "\"%llx-%lx-%llx\"", (long long)status.st_ctim.tv_sec,
             status.st_ctim.tv_nsec, (long long)status.st_size);
    return true;
}

/* Above 0 once the reply is whole, like lws_serve_http_file. */
static int reply_unchanged(struct lws *wsi, const char *headers, size_t size)
{
    unsigned char head[LWS_PRE + 2 * HEADER_BYTES], *start = head + LWS_PRE, *at = start;
    unsigned char *end = head + sizeof head;
    if (lws_add_http_header_status(wsi, HTTP_STATUS_NOT_MODIFIED, &at, end - size) != 0)
        return -1;
    at = mempcpy(at, headers, size);
    return lws_finalize_write_http_header(wsi, start, &at, end) == 0 ? 1 : -1;
}

bool vx_web_serve(struct lws *wsi, struct vx_str path, int *result)
{
    struct file file;
    if (!find(wsi, path, &file))
        return false;
    /* A browser asks each time, so that a script and its WebAssembly are of the same version. */
    char headers[HEADER_BYTES];
    int size = snprintf(headers, sizeof headers,
                        "access-control-allow-origin: *\r\n"
                        "x-content-type-options: nosniff\r\n"
                        "content-security-policy: " POLICY "\r\n"
                        "referrer-policy: no-referrer\r\n"
                        "cache-control: no-cache\r\n"
                        "vary: accept-encoding\r\n"
                        "etag: %s\r\n%s",
                        file.tag, file.is_gzip ? "content-encoding: gzip\r\n" : "");
    int sent = header_has(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH, file.tag)
                   ? reply_unchanged(wsi, headers, (size_t)size)
                   : lws_serve_http_file(wsi, file.path, file.type, headers, size);
    *result = sent < 0 || (sent > 0 && lws_http_transaction_completed(wsi) != 0) ? -1 : 0;
    return true;
}
