/* For src/past.ts, which fills a replica that never connects with the answers to its requests. */
#include "clients/js/wasm/binding.h"
#include "sync/replica/core.h"

/* Layers keep the chunks that they had, within the area. */
static enum vx_code begin(const struct vx_value *state, struct vx_error *error)
{
    struct vx_mirror *mirror = &vx_js.replica->mirror;
    struct vx_area area;
    vx_mirror_drop_incoming(mirror);
    VX_TRY(vx_read_area(vx_field(state, "area"), &area, error));
    VX_TRY(vx_mirror_take_state(mirror, state, error));
    return vx_mirror_begin(mirror, mirror->doc, &area, error);
}

EXPORT("takeState") const struct vx_value *take_state(const struct vx_value *state)
{
    return vx_js_outcome(begin(state, &vx_js.error));
}

EXPORT("takeChunks") const struct vx_value *take_chunks(const struct vx_value *message)
{
    return vx_js_outcome(vx_mirror_take_chunks(&vx_js.replica->mirror, message, &vx_js.error));
}
