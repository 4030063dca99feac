#include "ask.h"

#include <stdlib.h>

void describe_each(const json_t *result, const char *key, describe_fn *describe)
{
    const json_t *item;
    size_t i;
    json_array_foreach(json_object_get(result, key), i, item)
        describe(item);
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

long long number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* To go on without a box or --dry-run would change more than was asked for. */
static void insist(int outcome)
{
    if (outcome != 0)
        exit(complain(EXIT_FAILED, "out of memory"));
}

void set_value(json_t *object, const char *key, json_t *value)
{
    insist(json_object_set_new(object, key, value));
}

void append_value(json_t *array, json_t *value)
{
    insist(json_array_append_new(array, value));
}

void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        set_value(object, key, json_string_nocheck(text));
}

void set_number(json_t *object, const char *key, long long number)
{
    set_value(object, key, json_integer(number));
}

static enum voxsync_code post(const struct invocation *call, const char *method, const char *params,
                              char **result, struct voxsync_error *error)
{
    return call->command->is_admin
               ? voxsync_admin(&call->server, method, params, result, error)
               : voxsync_post(&call->server, call->operands[0], method, params, result, error);
}

json_t *try_fetch(const struct invocation *call, const char *method, const json_t *params,
                  struct voxsync_error *error)
{
    char *sent = json_dumps(params, JSON_COMPACT), *received = NULL;
    json_t *result = NULL;
    if (!sent) {
        *error = (struct voxsync_error){VOXSYNC_MISUSE, "an argument is not UTF-8"};
    } else if (post(call, method, sent, &received, error) == VOXSYNC_OK) {
        result = json_loads(received, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
        if (!result)
            *error = (struct voxsync_error){VOXSYNC_PROTOCOL, "cannot read the result"};
    }
    free(sent);
    free(received);
    return result;
}

enum exit_status fetch(const struct invocation *call, const char *method, const json_t *params,
                       json_t **result)
{
    struct voxsync_error error;
    *result = try_fetch(call, method, params, &error);
    return *result ? EXIT_OK : report(&error);
}

enum exit_status present(const struct invocation *call, json_t *result, describe_fn *describe)
{
    if (call->options[OPTION_JSON]) {
        char *text = json_dumps(result, JSON_COMPACT | JSON_ENCODE_ANY);
        insist(!text);
        print_line(text);
        free(text);
    } else {
        describe(result);
    }
    json_decref(result);
    return EXIT_OK;
}

enum exit_status request(const struct invocation *call, const char *method, describe_fn *describe)
{
    json_t *result = NULL;
    TRY(fetch(call, method, call->params, &result));
    return present(call, result, describe);
}
