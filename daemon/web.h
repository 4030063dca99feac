/* Serves the files for browsers, such as the SDK, which need no token. They lie in
 * ../share/voxsync/web, seen from the program. A file NAME.gz stands in for NAME where it may. */
#pragma once

#include <libwebsockets.h>

#include "doc/str.h"

/* For a GET or a HEAD. False if there is no such file. Else `*result` is what the callback should
 * give, and the reply may go on until LWS_CALLBACK_HTTP_FILE_COMPLETION. */
bool vx_web_serve(struct lws *wsi, struct vx_str path, int *result);
