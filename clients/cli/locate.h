/* Finds the server and the token: in the options, the environment, or a server's data folder. */
#pragma once

#include <jansson.h>

#include "command.h"

/* Sets the URL and token of `call`. They may point into `*file`, which the caller releases. */
enum exit_status locate_server(struct invocation *call, json_t **file);
