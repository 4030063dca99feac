#include "doc/credentials.h"

/* Both the header and the claims of a JWT start so: it is `{"` in base64. */
#define TOKEN_PREFIX "eyJ"

enum {
    LEAST_BYTES = 16
};

static bool belongs(char byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 32) >= 'a' && (byte | 32) <= 'z') ||
           byte == '-' || byte == '_' || byte == '.';
}

size_t vx_credential_size(struct vx_str text)
{
    size_t size = 0;
    if (text.size < LEAST_BYTES)
        return 0;
    bool is_token = memcmp(text.bytes, TOKEN_PREFIX, strlen(TOKEN_PREFIX)) == 0;
    if (!is_token && memcmp(text.bytes, VX_CODE_PREFIX, strlen(VX_CODE_PREFIX)) != 0)
        return 0;
    while (size < text.size && belongs(text.bytes[size]))
        size++;
    /* Names have "eyJ" too, as Casey Jones does. What is secret in a token follows a dot. */
    const char *dot = memchr(text.bytes, '.', size);
    if (is_token && (!dot || dot < text.bytes + LEAST_BYTES))
        return 0;
    return size < LEAST_BYTES ? 0 : size;
}

void vx_hide_credentials(char *text)
{
    char *out = text;
    for (const char *at = text, *end = text + strlen(text); at < end;) {
        size_t size = vx_credential_size((struct vx_str){at, (size_t)(end - at)});
        if (!size)
            *out++ = *at++;
        for (const char *mark = VX_REDACTED; size && *mark; mark++)
            *out++ = *mark;
        at += size;
    }
    *out = '\0';
}
