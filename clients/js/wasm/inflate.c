/* Debian has no zlib to compile for WebAssembly, and a call out to JavaScript for each chunk would
 * cost more than inflating it. */
#include "clients/js/wasm/binding.h"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_NO_FAILURE_STRINGS
/* Inflating into a buffer allocates nothing. */
#define STBI_MALLOC(size) ((void)(size), NULL)
#define STBI_REALLOC(old, size) ((void)(old), (void)(size), NULL)
#define STBI_FREE(old) ((void)(old))
#include <stb/stb_image.h>

bool vx_js_inflate(void *context, struct vx_str stream, char *plain, size_t *size)
{
    (void)context;
    int inflated = stbi_zlib_decode_buffer(plain, (int)*size, stream.bytes, (int)stream.size);
    *size = (size_t)inflated;
    return inflated >= 0;
}
