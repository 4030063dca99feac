/* What systemd wants to hear from a service of Type=notify. */
#pragma once

/* Does nothing unless NOTIFY_SOCKET is set. */
void vx_supervisor_tell_ready(void);
