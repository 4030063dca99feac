#include "values.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"

enum {
    MAX_DIGITS = 12, /* With more, the server would take a revision for a time. */
    MAX_SPAN_SECONDS = INT32_MAX,
};

static const struct {
    char letter;
    long long seconds;
} units[] = {{'w', 604800}, {'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};

/* Gives what follows the digits, or NULL. */
static const char *read_digits(const char *text, long long *number)
{
    size_t count = strspn(text, DIGITS);
    *number = strtoll(text, NULL, 10);
    return count && count <= MAX_DIGITS ? text + count : NULL;
}

bool parse_count(const char *text, long long *count)
{
    const char *rest = read_digits(text, count);
    return rest && !*rest;
}

static const char *read_span(const char *text, long long *seconds)
{
    const char *rest = text;
    *seconds = 0;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        long long count = 0;
        const char *letter = read_digits(rest, &count);
        if (letter && *letter == units[i].letter) {
            *seconds += count * units[i].seconds;
            rest = letter + 1;
        }
    }
    return rest != text && *seconds <= MAX_SPAN_SECONDS ? rest : NULL;
}

bool parse_span(const char *text, long long *seconds)
{
    const char *rest = read_span(text, seconds);
    return rest && !*rest;
}

enum exit_status set_seconds(const struct invocation *call, const char *key, enum option_id id)
{
    const char *text = call->options[id];
    long long seconds = 0;
    if (!text)
        return EXIT_OK;
    if (!parse_span(text, &seconds) && !parse_count(text, &seconds))
        return complain(EXIT_WRONG_CALL, "expected seconds or a span such as 2h, not \"%s\"", text);
    set_number(call->params, key, seconds);
    return EXIT_OK;
}

enum exit_status read_limit(const struct invocation *call, long long *limit)
{
    const char *text = call->options[OPTION_LIMIT];
    if (text && (!parse_count(text, limit) || !*limit))
        return complain(EXIT_WRONG_CALL, "--limit: expected a number above 0, not \"%s\"", text);
    return EXIT_OK;
}

/* Reads on if the text goes on in that format. */
static bool read_fields(const char **text, const char *format, struct tm *fields)
{
    struct tm more = *fields;
    const char *rest = strptime(*text, format, &more);
    if (rest) {
        *text = rest;
        *fields = more;
    }
    return rest;
}

static bool parse_date(const char *text, long long *time_ms)
{
    struct tm fields = {.tm_isdst = -1};
    long long fraction_ms = 0;
    if (strspn(text, DIGITS) != strlen("YYYY") || !read_fields(&text, "%Y-%m-%d", &fields))
        return false;
    bool has_clock = read_fields(&text, *text == ' ' ? " %H:%M" : "T%H:%M", &fields);
    if (has_clock && read_fields(&text, ":%S", &fields) && *text == '.') {
        long long weight = MS_PER_SECOND;
        while (*++text >= '0' && *text <= '9')
            fraction_ms += (*text - '0') * (weight /= 10);
    }
    bool has_zone = has_clock && read_fields(&text, "%z", &fields);
    struct tm normal = fields;
    long long seconds = has_zone ? timegm(&normal) - fields.tm_gmtoff : mktime(&normal);
    *time_ms = seconds * MS_PER_SECOND + fraction_ms;
    /* The 31st of a shorter month would pass as a day of the next. */
    return !*text && normal.tm_mon == fields.tm_mon;
}

bool parse_time(const char *text, long long *time_ms)
{
    long long seconds = 0;
    const char *rest = read_span(text, &seconds);
    if (!rest || (*rest && strcmp(rest, " ago") != 0))
        return parse_date(text, time_ms);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *time_ms = (now.tv_sec - seconds) * MS_PER_SECOND + now.tv_nsec / 1000000;
    return true;
}

enum exit_status set_position(json_t *object, const char *key, const char *text)
{
    if (!text)
        return EXIT_OK;
    long long at[3] = {0};
    const char *rest = text;
    for (int axis = 0; axis < 3; axis++) {
        bool is_negative = *rest == '-';
        rest = read_digits(rest + is_negative, &at[axis]);
        if (!rest || *rest++ != (axis < 2 ? ',' : '\0'))
            return complain(EXIT_WRONG_CALL, "%s: expected integers X,Y,Z, not \"%s\"", key, text);
        at[axis] *= is_negative ? -1 : 1;
    }
    set_value(object, key, json_pack("{s:I, s:I, s:I}", "x", at[0], "y", at[1], "z", at[2]));
    return EXIT_OK;
}

enum exit_status set_box(const struct invocation *call)
{
    if (!call->options[OPTION_MIN] != !call->options[OPTION_MAX])
        return complain(EXIT_WRONG_CALL, "a box needs both --min and --max");
    TRY(set_position(call->params, "min", call->options[OPTION_MIN]));
    return set_position(call->params, "max", call->options[OPTION_MAX]);
}

void print_span(long long seconds)
{
    /* Not in weeks: 30d reads better than 4w2d. */
    for (size_t i = 1; i < sizeof units / sizeof *units; seconds %= units[i++].seconds)
        if (seconds >= units[i].seconds)
            printf("%lld%c", seconds / units[i].seconds, units[i].letter);
}

void print_time(long long time_ms)
{
    char text[64];
    struct tm fields;
    time_t seconds = time_ms / MS_PER_SECOND;
    if (localtime_r(&seconds, &fields) && strftime(text, sizeof text, "%FT%T%z", &fields))
        fputs(text, stdout);
}

void print_quoted(const char *text)
{
    putchar('"');
    put_inert(stdout, text);
    putchar('"');
}

static void print_point(const char *label, const json_t *point)
{
    printf("%s(%lld, %lld, %lld)", label, number_of(point, "x"), number_of(point, "y"),
           number_of(point, "z"));
}

void print_box(const json_t *box)
{
    if (!json_object_get(box, "min"))
        return;
    print_point(" from ", json_object_get(box, "min"));
    print_point(" to ", json_object_get(box, "max"));
}

static const struct {
    const char *key, *noun, *count_key, *one, *many;
} subjects[] = {
    {"layerId", "layer", "cells", "cell", "cells"},
    {"templateId", "template", "cells", "cell", "cells"},
    {"layerName", "object layer", "entries", "object", "objects"},
    {"list", "list", "entries", "entry", "entries"},
};

static void print_change(const json_t *change)
{
    fputs("  ", stdout);
    put_inert(stdout, text_of(change, "change"));
    for (size_t i = 0; i < sizeof subjects / sizeof *subjects; i++) {
        if (!json_object_get(change, subjects[i].key))
            continue;
        long long count = number_of(change, subjects[i].count_key);
        printf(" %s ", subjects[i].noun);
        print_quoted(text_of(change, subjects[i].key));
        printf(": %lld %s", count, count == 1 ? subjects[i].one : subjects[i].many);
    }
    print_box(change);
    const json_t *fields = json_object_get(change, "fields"), *field;
    size_t i;
    json_array_foreach(fields, i, field) {
        fputs(i ? ", " : "; its ", stdout);
        put_inert(stdout, json_is_string(field) ? json_string_value(field) : "");
    }
    putchar('\n');
}

void print_changes(const json_t *result)
{
    const json_t *changes = json_object_get(result, "changes"), *change;
    size_t i;
    json_array_foreach(changes, i, change)
        print_change(change);
    if (!json_array_size(changes))
        puts("  no changes");
}
