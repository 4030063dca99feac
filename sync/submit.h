/* Submits, as a message and as a request: each is checked, applied, and settled exactly once. */
#pragma once

#include "sync/requests.h"

vx_handler vx_on_submit;
vx_server vx_serve_submit;
