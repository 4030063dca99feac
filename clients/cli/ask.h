/* Requests to a call's document or server, with params and results as values. */
#pragma once

#include <jansson.h>

#include "output.h"

/* Returns from the caller unless `step` went well. */
#define TRY(step)                                                                                  \
    do {                                                                                           \
        enum exit_status tried = (step);                                                           \
        if (tried != EXIT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Prints a result for people. */
typedef void describe_fn(const json_t *result);

/* Prints each item of the array `key`. */
void describe_each(const json_t *result, const char *key, describe_fn *describe);

/* "" and 0 stand for what is absent. */
const char *text_of(const json_t *object, const char *key);
long long number_of(const json_t *object, const char *key);

/* Each takes over `value`, and exits if memory has run out. */
void set_value(json_t *object, const char *key, json_t *value);
void append_value(json_t *array, json_t *value);

/* Sets nothing if `text` is NULL. Text that is not UTF-8 is refused when it is to be sent. */
void set_text(json_t *object, const char *key, const char *text);
void set_number(json_t *object, const char *key, long long number);

/* Gives the result, or NULL and `error`. */
json_t *try_fetch(const struct invocation *call, const char *method, const json_t *params,
                  struct voxsync_error *error);

/* The same, and reports a failure. */
enum exit_status fetch(const struct invocation *call, const char *method, const json_t *params,
                       json_t **result);

/* Prints `result`, as JSON if the call says so, and releases it. */
enum exit_status present(const struct invocation *call, json_t *result, describe_fn *describe);

/* Sends `call->params`, and presents the result. */
enum exit_status request(const struct invocation *call, const char *method, describe_fn *describe);
