#include "sync/pulse.h"

#include "doc/pack.h"
#include "sync/message.h"
#include "sync/session.h"

enum {
    WARNING_MS = 60000
};

void vx_pulse_plan_warning(struct vx_session *session)
{
    int64_t half_ms = (session->grant.expires_ms - vx_now_ms(session->hub)) / 2;
    session->pulse.warn_ms =
        session->grant.expires_ms - (half_ms < WARNING_MS ? half_ms : WARNING_MS);
}

enum vx_code vx_pulse_tick(struct vx_session *session, int64_t now_ms)
{
    struct vx_pulse *pulse = &session->pulse;
    if (pulse->spoke)
        pulse->spoke_ms = now_ms;
    pulse->spoke = false;
    pulse->owes_alive = pulse->spoke_ms && now_ms - pulse->spoke_ms >= VX_ALIVE_MS;
    pulse->owes_revision = session->told < session->sent;
    if (pulse->owes_alive || pulse->owes_revision)
        vx_session_wake(session);
    if (!pulse->warn_ms || now_ms < pulse->warn_ms)
        return VX_OK;
    pulse->warn_ms = 0;
    vx_put_message(&session->hub->message, "expiring", 0);
    return vx_outbox_send(session);
}
