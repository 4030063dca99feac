#include "daemon/setting.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Those that a message prefers come first. */
static const struct unit {
    const char *name;
    int64_t bytes;
} units[] = {
    {"TiB", INT64_C(1) << 40},
    {"GiB", 1 << 30},
    {"MiB", 1 << 20},
    {"KiB", 1 << 10},
    {"", 1},
    {"B", 1},
    {"kB", 1000},
    {"MB", 1000000},
    {"GB", 1000000000},
    {"TB", 1000000000000},
    {0},
};

struct spelled {
    char text[32];
};

static struct spelled spell(const struct vx_setting *setting, int64_t number)
{
    const struct unit *unit = units;
    while (unit->bytes > 1 && (setting->kind != VX_SETTING_SIZE || !number || number % unit->bytes))
        unit++;
    struct spelled spelled;
    snprintf(spelled.text, sizeof spelled.text, "%" PRId64 "%s", number / unit->bytes, unit->name);
    return spelled;
}

static bool read_number(const struct vx_setting *setting, const char *text, int64_t *number)
{
    char *end = NULL;
    errno = 0;
    intmax_t count = strtoimax(text, &end, 10);
    if (errno || end == text || (*end && setting->kind != VX_SETTING_SIZE))
        return false;
    end += strspn(end, " ");
    for (const struct unit *unit = units; unit->name; unit++)
        if (strcasecmp(end, unit->name) == 0)
            return !__builtin_mul_overflow(count, unit->bytes, number) &&
                   *number >= setting->least && *number <= setting->most;
    return false;
}

static bool read_choice(const char *words, const char *text, int64_t *place)
{
    for (*place = 0; *words; ++*place) {
        struct vx_str word = {words, strcspn(words, "|")};
        if (vx_str_is(word, text))
            return true;
        words += word.size + (words[word.size] == '|');
    }
    return false;
}

static enum vx_code read_integer(const struct vx_setting *setting, const char *text,
                                 const char *origin, int64_t *number, struct vx_error *error)
{
    if (setting->kind == VX_SETTING_CHOICE)
        return read_choice(setting->value, text, number)
                   ? VX_OK
                   : vx_fail(error, VX_INVALID, "%s: expected one of %s, not \"%s\"", origin,
                             setting->value, text);
    if (read_number(setting, text, number))
        return VX_OK;
    return vx_fail(error, VX_INVALID, "%s: expected %s from %s to %s, not \"%s\"", origin,
                   setting->kind == VX_SETTING_SIZE ? "a whole number of bytes, KiB, MiB or GiB"
                                                    : "a number",
                   spell(setting, setting->least).text, spell(setting, setting->most).text, text);
}

enum vx_code vx_setting_set(const struct vx_setting *setting, void *settings, const char *text,
                            const char *origin, struct vx_error *error)
{
    void *field = (char *)settings + setting->offset;
    if (setting->kind == VX_SETTING_SWITCH) {
        *(bool *)field = text != NULL;
        return VX_OK;
    }
    bool is_optional = setting->preset && !*setting->preset;
    if (!text || (!*text && !is_optional))
        return vx_fail(error, VX_INVALID, "--%s %s is needed", setting->flag, setting->value);
    if (setting->kind == VX_SETTING_TEXT) {
        *(const char **)field = *text ? text : NULL;
        return VX_OK;
    }
    int64_t number = 0;
    VX_TRY(read_integer(setting, text, origin, &number, error));
    if (setting->width == sizeof(int64_t))
        *(int64_t *)field = number;
    else
        *(uint32_t *)field = (uint32_t)number;
    return VX_OK;
}

struct vx_str vx_str_trimmed(struct vx_str text)
{
    size_t start = text.size >= 3 && memcmp(text.bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    while (start < text.size && text.bytes[start] && strchr(" \t\r\n", text.bytes[start]))
        start++;
    while (text.size > start && text.bytes[text.size - 1] &&
           strchr(" \t\r\n", text.bytes[text.size - 1]))
        text.size--;
    return (struct vx_str){text.bytes + start, text.size - start};
}
