#include "daemon/client_file.h"

#include <stdlib.h>

#include <jansson.h>

#include "daemon/host.h"
#include "daemon/token.h"
#include "storage/files.h"
#include "sync/rules.h"

enum vx_code vx_client_file_write(const char *folder, const char *url,
                                  const struct vx_secret *secret, struct vx_error *error)
{
    struct vx_grant grant = {.user = "admin",
                             .docs = "*",
                             .role = VX_ADMIN,
                             .expires_ms = vx_clock_ms() + 1000 * VX_MAX_TOKEN_SECONDS};
    char *token = NULL;
    VX_TRY(vx_token_mint(secret, &grant, &token, error));
    json_t *content = json_pack("{ssssss}", "url", url, "token", token, "secretId", secret->id);
    char *text = json_dumps(content, JSON_COMPACT);
    enum vx_code code = text ? vx_publish_file(folder, "client.json", vx_str(text), true, error)
                             : vx_out_of_memory(error);
    free(text);
    json_decref(content);
    free(token);
    return code;
}

uint16_t vx_client_file_port(const char *folder)
{
    json_t *content = json_load_file(vx_path(folder, "client.json").text, 0, NULL);
    const char *url = json_string_value(json_object_get(content, "url"));
    const char *colon = url ? strrchr(url, ':') : NULL;
    uint16_t port = colon ? (uint16_t)strtoul(colon + 1, NULL, 10) : 0;
    json_decref(content);
    return port;
}
