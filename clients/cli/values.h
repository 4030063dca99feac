/* Numbers, spans, times and positions, as people write and read them. */
#pragma once

#include "ask.h"

#define MS_PER_SECOND 1000LL

/* Each says whether all of `text` is one. */
bool parse_count(const char *text, long long *count);
bool parse_span(const char *text, long long *seconds); /* "90m" */
bool parse_time(const char *text, long long *time_ms); /* ISO 8601, or a span before now. */

/* Sets `key` to the position that `text`, if there is one, gives as X,Y,Z. */
enum exit_status set_position(json_t *object, const char *key, const char *text);

/* Sets `key` in `call->params` to the seconds of the option `id`, if it is given: a span, or
 * a number. */
enum exit_status set_seconds(const struct invocation *call, const char *key, enum option_id id);

/* Leaves `*limit` as it is without the option --limit. */
enum exit_status read_limit(const struct invocation *call, long long *limit);

/* Sets `min` and `max` from the options, in `call->params`. */
enum exit_status set_box(const struct invocation *call);

void print_span(long long seconds);
void print_time(long long time_ms);
void print_quoted(const char *text);

/* Prints the `min` and `max` of `box`, if it has them. */
void print_box(const json_t *box);

/* Prints the `changes` of a diff or a dry run, one a line. */
void print_changes(const json_t *result);
