/* Prints text that other users may have written, so that a terminal shows it and obeys none of it.
 */
#pragma once

#include <stdio.h>

#include "command.h"

#define plural(count) ((count) == 1 ? "" : "s")

/* Writes control characters as \uXXXX, which leaves compact JSON with the same meaning. */
void put_inert(FILE *stream, const char *text);

/* Writes compact JSON, or any other text, as one line of standard output. */
void print_line(const char *text);

/* Writes one line to standard error, without any token or invite code. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);

/* The same, and gives `status`. */
#define complain(status, ...) (note(__VA_ARGS__), (enum exit_status)(status))

/* Tells of an error of the library's, and gives the status that it calls for. */
enum exit_status report(const struct voxsync_error *error);

/* Tells that the connection is lost and being remade. */
void note_offline(const struct voxsync_error *cause);

/* Flushes standard output, and gives false if it takes no more. `*status` then becomes EXIT_FAILED,
 * unless the reader has merely seen enough, as `head` has. */
bool flush_output(enum exit_status *status);
