#include "output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include <unictype.h>
#include <unistr.h>

#include "doc/credentials.h"

enum {
    REPLACEMENT_CHARACTER = 0xfffd /* Also stands for bytes that are not UTF-8. */
};

void put_inert(FILE *stream, const char *text)
{
    const uint8_t *unwritten = (const uint8_t *)text, *at = unwritten, *end = at + strlen(text);
    while (at < end) {
        if (*at >= ' ' && *at <= '~') {
            at++;
            continue;
        }
        ucs4_t character;
        int size = u8_mbtouc(&character, at, (size_t)(end - at));
        if (uc_is_cntrl(character) || uc_is_property_bidi_control(character) ||
            character == REPLACEMENT_CHARACTER) {
            fwrite(unwritten, 1, (size_t)(at - unwritten), stream);
            fprintf(stream, "\\u%04X", character);
            unwritten = at + size;
        }
        at += size;
    }
    fwrite(unwritten, 1, (size_t)(end - unwritten), stream);
}

void print_line(const char *text)
{
    put_inert(stdout, text);
    putchar('\n');
}

void note(const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    vx_hide_credentials(line);
    fputs("voxsync: ", stderr);
    put_inert(stderr, line);
    fputc('\n', stderr);
}

enum exit_status report(const struct voxsync_error *error)
{
    if (error->code == VOXSYNC_MISUSE)
        return complain(EXIT_WRONG_CALL, "%s", error->message);
    return complain(EXIT_FAILED, "%s: %s", voxsync_code_name(error->code), error->message);
}

void note_offline(const struct voxsync_error *cause)
{
    note("%s; reconnecting", cause->message);
}

bool flush_output(enum exit_status *status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    if (errno != EPIPE)
        *status = complain(EXIT_FAILED, "cannot write to standard output: %s", strerror(errno));
    clearerr(stdout);
    return false;
}
