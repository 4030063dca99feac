#include "daemon/log_line.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include <unictype.h>
#include <unistr.h>

#include "doc/credentials.h"

enum {
    MAX_VALUE_BYTES = 512,
    REPLACEMENT = 0xfffd,
    UNSEEN = UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp,
};

static void put(struct vx_buf *out, const char *text)
{
    vx_buf_append_str(out, vx_str(text));
}

static bool needs_quotes(struct vx_str text)
{
    for (size_t at = 0; at < text.size; at++)
        if (!text.bytes[at] ||
            (!isalnum((unsigned char)text.bytes[at]) && !strchr("-_.:/@", text.bytes[at])))
            return true;
    return false;
}

/* Escapes whatever could end the value or the line, or steer a terminal. Gives the bytes taken. */
static size_t put_character(struct vx_buf *out, const char *bytes, size_t left)
{
    ucs4_t character = 0;
    size_t size = (size_t)u8_mbtouc(&character, (const uint8_t *)bytes, left);
    if (character == REPLACEMENT || uc_is_general_category_withtable(character, UNSEEN)) {
        char escape[8];
        snprintf(escape, sizeof escape, "\\u%04x",
                 character > UINT16_MAX ? REPLACEMENT : (uint16_t)character);
        put(out, escape);
        return size;
    }
    if (character == '"' || character == '\\')
        put(out, "\\");
    vx_buf_append(out, bytes, size);
    return size;
}

static void put_text(struct vx_buf *out, enum vx_log_format format, struct vx_str text)
{
    const char *quote = format == VX_LOGFMT && !needs_quotes(text) ? "" : "\"";
    size_t at = 0;
    put(out, quote);
    while (at < text.size && at < MAX_VALUE_BYTES) {
        size_t hidden = vx_credential_size((struct vx_str){text.bytes + at, text.size - at});
        put(out, hidden ? VX_REDACTED : "");
        at += hidden ? hidden : put_character(out, text.bytes + at, text.size - at);
    }
    put(out, at < text.size ? "..." : "");
    put(out, quote);
}

static void put_field(struct vx_buf *out, enum vx_log_format format, struct vx_log_field field)
{
    if (!field.is_number && !field.text.size)
        return;
    put(out, format == VX_LOG_JSON ? ",\"" : " ");
    put(out, field.key);
    put(out, format == VX_LOG_JSON ? "\":" : "=");
    if (field.is_number) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, field.number);
        put(out, digits);
    } else {
        put_text(out, format, field.text);
    }
}

static void put_time(struct vx_buf *out, enum vx_log_format format)
{
    struct timespec now;
    struct tm parts;
    char text[64];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(text, sizeof text, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    snprintf(text + size, sizeof text - size, ".%03ldZ", now.tv_nsec / 1000000);
    put(out, format == VX_LOG_JSON ? "{\"time\":" : "time=");
    put_text(out, format, vx_str(text));
}

void vx_put_log_line(struct vx_buf *out, enum vx_log_format format, enum vx_log_level level,
                     const char *event, const struct vx_log_field *fields)
{
    static const char *const levels[] = {"debug", "info", "warn", "error"};
    put_time(out, format);
    put_field(out, format, VX_LOG_TEXT("level", levels[level]));
    put_field(out, format, VX_LOG_TEXT("event", event));
    for (; fields->key; fields++)
        put_field(out, format, *fields);
    put(out, format == VX_LOG_JSON ? "}\n" : "\n");
}
