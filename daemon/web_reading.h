/* How libwebsockets reads the files for browsers. Anybody may download those, as slowly as they
 * like. So a file is open only while a piece is read, and a connection takes one descriptor. */
#pragma once

#include <libwebsockets.h>

void vx_web_reading_install(struct lws_context *context);
