#include "locate.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"

#define DEFAULT_URL "http://127.0.0.1:7464"

static const char *setting(const char *option, const char *variable)
{
    const char *value = getenv(variable);
    return option ? option : value && *value ? value : NULL;
}

static size_t length_without_slash(const char *url)
{
    size_t length = strlen(url);
    return length - (length && url[length - 1] == '/');
}

static bool same_url(const char *a, const char *b)
{
    size_t length = length_without_slash(a);
    return length == length_without_slash(b) && memcmp(a, b, length) == 0;
}

/* Leaves `local` empty if there is no such file and it is not `required`. */
static enum exit_status read_client_file(const char *path, bool required, json_t **file,
                                         struct voxsync_server *local)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        return errno == ENOENT && !required
                   ? EXIT_OK
                   : complain(EXIT_FAILED, "%s: %s", path, strerror(errno));
    *file = json_loadf(stream, 0, NULL);
    fclose(stream);
    /* jansson's own message could quote the token. */
    if (json_unpack(*file, "{s:s, s:s}", "url", &local->url, "token", &local->token) != 0)
        return complain(EXIT_FAILED, "%s: expected JSON with the strings url and token", path);
    return EXIT_OK;
}

enum exit_status locate_server(struct invocation *call, json_t **file)
{
    struct voxsync_server *server = &call->server;
    server->url = setting(call->options[OPTION_URL], "VOXSYNC_URL");
    server->token = setting(call->options[OPTION_TOKEN], "VOXSYNC_TOKEN");
    bool needs_token = !server->token && !call->command->is_public;
    if (server->url && !needs_token)
        return EXIT_OK;

    const char *data = setting(call->options[OPTION_DATA], "VOXSYNC_DATA");
    char path[PATH_MAX];
    struct voxsync_server local = {0};
    snprintf(path, sizeof path, "%s/client.json", data ? data : DEFAULT_DATA);
    /* A system's service keeps its folder from other users, who bring a token of their own. */
    bool is_needless = !data && !needs_token && access(path, R_OK) != 0;
    if (!is_needless && read_client_file(path, data != NULL, file, &local) != EXIT_OK)
        return EXIT_FAILED;
    if (!server->url)
        server->url = local.url ? local.url : DEFAULT_URL;
    if (!needs_token)
        return EXIT_OK;
    if (!local.url)
        return complain(EXIT_FAILED,
                        "no token, and no %s from a server: give --token or VOXSYNC_TOKEN, or "
                        "name the server's folder with --data",
                        path);
    if (!same_url(server->url, local.url))
        return complain(EXIT_FAILED,
                        "no token for %s: give --token or VOXSYNC_TOKEN (that in %s is for %s)",
                        server->url, path, local.url);
    server->token = local.token;
    return EXIT_OK;
}
