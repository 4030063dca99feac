/* The commands that send one request and print its result. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "values.h"

/* Prints and frees `result`, or reports `error` if there is none. */
static enum exit_status show(const struct invocation *call, char *result,
                             const struct voxsync_error *error, describe_fn *describe)
{
    if (!result)
        return report(error);
    enum exit_status status = EXIT_OK;
    if (!describe || call->options[OPTION_JSON]) {
        print_line(result);
    } else {
        json_error_t fault;
        json_t *parsed = json_loads(result, JSON_ALLOW_NUL, &fault);
        if (parsed)
            describe(parsed);
        else
            status = complain(EXIT_FAILED, "cannot lay out the result, try --json: %s", fault.text);
        json_decref(parsed);
    }
    free(result);
    return status;
}

static enum exit_status ask(const struct invocation *call, const char *method, const char *params,
                            describe_fn *describe)
{
    char *result;
    struct voxsync_error error;
    voxsync_post(&call->server, call->operands[0], method, params, &result, &error);
    return show(call, result, &error, describe);
}

enum exit_status run_call(const struct invocation *call)
{
    return ask(call, call->operands[1], call->operands[2], NULL);
}

static size_t widest_name(const json_t *documents)
{
    const json_t *document;
    size_t i, width = 0;
    json_array_foreach(documents, i, document)
        width = MAX(width, strlen(text_of(document, "name")));
    return width;
}

static void print_documents(const json_t *documents, size_t width, const char *remark)
{
    const json_t *document;
    size_t i;
    json_array_foreach(documents, i, document) {
        const char *name = text_of(document, "name");
        put_inert(stdout, name);
        printf("%*s  revision %lld%s\n", (int)(width - strlen(name)), "",
               number_of(document, "revision"), remark);
    }
}

static void describe_documents(const json_t *list)
{
    const json_t *documents = json_object_get(list, "docs"),
                 *deleted = json_object_get(list, "deleted");
    size_t width = MAX(widest_name(documents), widest_name(deleted));
    print_documents(documents, width, "");
    print_documents(deleted, width, ", deleted");
}

enum exit_status run_list(const struct invocation *call)
{
    char *result;
    struct voxsync_error error;
    voxsync_list(&call->server, &result, &error);
    return show(call, result, &error, describe_documents);
}

static const char *visibility_of(const json_t *layer)
{
    return json_is_false(json_object_get(layer, "visible")) ? ", hidden" : "";
}

/* Also for a template, which has no place in the world. */
static void describe_layer(const json_t *layer)
{
    long long voxels = number_of(layer, "voxelCount");
    fputs("  ", stdout);
    put_inert(stdout, text_of(layer, "id"));
    fputs(" \"", stdout);
    put_inert(stdout, text_of(layer, "name"));
    printf("\", handle %lld%s: %lld voxel%s", number_of(layer, "handle"), visibility_of(layer),
           voxels, plural(voxels));
    print_box(json_object_get(layer, "worldBounds"));
    putchar('\n');
}

static void describe_object_layer(const json_t *layer)
{
    size_t objects = json_array_size(json_object_get(layer, "objects"));
    fputs("  \"", stdout);
    put_inert(stdout, text_of(layer, "name"));
    printf("\"%s: %zu object%s\n", visibility_of(layer), objects, plural(objects));
}

static const struct {
    const char *key, *noun;
    describe_fn *describe_item; /* Without one, the items are only counted. */
} lists[] = {
    {"objectLayers", "object layer", describe_object_layer},
    {"templates", "template", describe_layer},
    {"blocks", "block", NULL},
    {"blocksets", "blockset", NULL},
    {"materialGroups", "material group", NULL},
    {"blendGroups", "blend group", NULL},
    {"protections", "protection", NULL},
};

static void describe_lists(const json_t *info)
{
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        const json_t *list = json_object_get(info, lists[i].key);
        size_t count = json_array_size(list);
        if (count > 0)
            printf("%zu %s%s\n", count, lists[i].noun, plural(count));
        for (size_t item = 0; lists[i].describe_item && item < count; item++)
            lists[i].describe_item(json_array_get(list, item));
    }
}

static void describe_document(const json_t *info)
{
    const json_t *layers = json_object_get(info, "layers");
    size_t count = json_array_size(layers);
    put_inert(stdout, text_of(info, "name"));
    printf(": revision %lld, %zu layer%s\n", number_of(info, "revision"), count, plural(count));
    while (count > 0)
        describe_layer(json_array_get(layers, --count));
    describe_lists(info);
}

enum exit_status run_info(const struct invocation *call)
{
    return ask(call, "info", NULL, describe_document);
}
