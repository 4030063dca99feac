/* Memory for arguments and results. */
#include <stddef.h>

#include "clients/js/wasm/binding.h"

_Static_assert(sizeof(struct vx_value) == 16 && offsetof(struct vx_value, size) == 4 &&
                   offsetof(struct vx_value, integer) == 8 && VX_MAP == 7,
               "src/values.ts has this layout");

struct vx_binding vx_js;

static struct vx_arena arguments, results;
static struct vx_value result;

EXPORT("allocate") void *allocate(size_t size)
{
    return vx_arena_alloc(&arguments, size);
}

EXPORT("dropArguments") void drop_arguments(void)
{
    vx_arena_reset(&arguments);
}

EXPORT("failureCode") const char *failure_code(void)
{
    return vx_code_name(vx_js.error.code);
}

EXPORT("failureMessage") const char *failure_message(void)
{
    return vx_js.error.message;
}

struct vx_buf *vx_js_out(void)
{
    vx_buf_reset(&vx_js.out);
    return &vx_js.out;
}

const struct vx_value *vx_js_outcome(enum vx_code code)
{
    result = (struct vx_value){.type = VX_NIL};
    return code == VX_OK ? &result : NULL;
}

const struct vx_value *vx_js_result(enum vx_code code)
{
    if (code == VX_OK)
        code = vx_buf_check(&vx_js.out, &vx_js.error);
    if (code != VX_OK || vx_js.out.size == 0)
        return vx_js_outcome(code);
    vx_arena_reset(&results);
    code = vx_value_parse(vx_buf_str(&vx_js.out), &results, &result, &vx_js.error);
    return code == VX_OK ? &result : NULL;
}

const struct vx_value *vx_js_bytes(void)
{
    result = (struct vx_value){VX_BIN, (uint32_t)vx_js.out.size, .bytes = vx_js.out.bytes};
    return vx_buf_check(&vx_js.out, &vx_js.error) == VX_OK ? &result : NULL;
}
