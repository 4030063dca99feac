/* client.json: the server's URL and an admin's token, for `voxsync` on the same machine. Whoever
 * can read it can read the secret too. */
#pragma once

#include <stdint.h>

#include "daemon/secret.h"

enum vx_code vx_client_file_write(const char *folder, const char *url,
                                  const struct vx_secret *secret, struct vx_error *error);

/* The port in the file that an earlier run has left, or 0. */
uint16_t vx_client_file_port(const char *folder);
