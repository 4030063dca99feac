/* Lets tests drive libvoxsync: voxsync-puppet OPTIONS_AS_JSON
 *
 * Each line of input is `VERB [WORD [REST]]` and makes one call, tagged with the line's number.
 * What the calls return and what the callbacks get is printed as JSON Lines.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <jansson.h>
#include <voxsync.h>

struct puppet {
    struct voxsync_options options;
    struct voxsync_client *client;
    uint64_t revision;
    char encore[64]; /* The next on_done tries to block, and then submits this. */
};

static void emit(const char *event, uint64_t tag, const struct voxsync_error *error,
                 uint64_t revision, const char *json)
{
    json_t *line =
        json_pack("{s:s, s:I, s:s, s:s*, s:I, s:o*}", "event", event, "tag", (json_int_t)tag,
                  "code", voxsync_code_name(error ? error->code : VOXSYNC_OK), "message",
                  error ? error->message : NULL, "revision", (json_int_t)revision, "json",
                  json ? json_loads(json, JSON_DECODE_ANY, NULL) : NULL);
    json_dumpf(line, stdout, 0);
    json_decref(line);
    putchar('\n');
}

static void on_done(void *context, const struct voxsync_outcome *outcome)
{
    struct puppet *puppet = context;
    emit("done", outcome->tag, outcome->error, outcome->revision,
         outcome->error ? outcome->commands : outcome->result);
    if (outcome->left_alone)
        emit("left-alone", outcome->tag, NULL, outcome->left_alone, NULL);
    if (!*puppet->encore)
        return;
    struct voxsync_error error;
    if (voxsync_drain(puppet->client, 0, &error) != VOXSYNC_OK)
        emit("nested-drain", 0, &error, 0, NULL);
    if (voxsync_submit(puppet->client, puppet->encore, 0, &error) != VOXSYNC_OK)
        emit("nested-submit", 0, &error, 0, NULL);
    *puppet->encore = '\0';
}

static void on_revision(void *context, const struct voxsync_revision *revision)
{
    struct puppet *puppet = context;
    puppet->revision = revision->revision;
    emit("revision", revision->seq, NULL, revision->revision, revision->commands);
}

static void on_status(void *context, const struct voxsync_change *change)
{
    static const char *const names[] = {
        [VOXSYNC_ONLINE] = "online",     [VOXSYNC_OFFLINE] = "offline",
        [VOXSYNC_SKIPPED] = "skipped",   [VOXSYNC_SYNCED] = "synced",
        [VOXSYNC_DIVERGED] = "diverged", [VOXSYNC_UNSAVED] = "unsaved"};
    (void)context;
    emit(names[change->status], 0, change->cause, change->revision, NULL);
}

static void emit_json(const char *event, json_t *value)
{
    char *json = json_dumps(value, 0);
    emit(event, 0, NULL, 0, json);
    free(json);
    json_decref(value);
}

static void on_update(void *context, const struct voxsync_update *update)
{
    json_t *items = json_array();
    (void)context;
    for (const struct voxsync_point *key = update->chunks;
         key && key < update->chunks + update->chunk_count; key++)
        json_array_append_new(items, json_pack("[iii]", key->x, key->y, key->z));
    for (size_t i = 0; i < update->object_count; i++)
        json_array_append_new(items, json_string(update->objects[i]));
    emit_json("update", json_pack("[issbo]", update->kind, update->id,
                                  update->added     ? "added"
                                  : update->removed ? "removed"
                                                    : "changed",
                                  update->fields, items));
}

static void on_peers(void *context, const char *message)
{
    (void)context;
    emit("peers", 0, NULL, 0, message);
}

static void on_token(void *context)
{
    (void)context;
    emit("token", 0, NULL, 0, NULL);
}

/* From JSON that is six numbers. */
static struct voxsync_area area_of(json_t *numbers)
{
    struct voxsync_area area = {0};
    if (json_unpack(numbers, "[iiiiii]", &area.min.x, &area.min.y, &area.min.z, &area.max.x,
                    &area.max.y, &area.max.z) == 0)
        area.kind = VOXSYNC_AREA_BOX;
    return area;
}

/* The verbs whose REST is a JSON array of numbers. WORD is a layer, or "-". */
static enum voxsync_code obey_at(struct voxsync_client *client, uint64_t tag, const char *verb,
                                 const char *word, json_t *numbers, struct voxsync_error *error)
{
    static struct voxsync_cell cells[VOXSYNC_CHUNK_CELLS];
    const char *layer = strcmp(word, "-") == 0 ? NULL : word;
    struct voxsync_point at = {0};
    json_unpack(numbers, "[iii]", &at.x, &at.y, &at.z);
    json_int_t fourth = json_integer_value(json_array_get(numbers, 3));
    if (strcmp(verb, "area") == 0)
        return voxsync_set_area(client, area_of(numbers), error);
    if (strcmp(verb, "set") == 0)
        return voxsync_set_voxel(client, layer, at, (uint32_t)fourth, 3, tag, error);
    struct voxsync_cell *cell = &cells[fourth];
    enum voxsync_code code = strcmp(verb, "cell") == 0
                                 ? voxsync_get_cell(client, layer, at, cell, error)
                                 : voxsync_get_chunk(client, layer, at, cells, error);
    emit_json("cell", json_pack("[iiii]", cell->block, cell->transform, cell->partner_block,
                                cell->partner_transform));
    return code;
}

/* A game loop, which runs until it has seen `revision`. */
static enum voxsync_code play(struct puppet *puppet, uint64_t revision, struct voxsync_error *error)
{
    enum voxsync_code code = VOXSYNC_OK;
    while (code == VOXSYNC_OK && puppet->revision < revision) {
        usleep(1000);
        code = voxsync_poll(puppet->client, 0, error);
    }
    return code;
}

static enum voxsync_code obey(struct puppet *puppet, uint64_t tag, const char *verb,
                              const char *word, const char *rest, char **result,
                              struct voxsync_error *error)
{
    struct voxsync_client *client = puppet->client;
    const struct voxsync_options *options = &puppet->options;
    const char *word_or_null = *word ? word : NULL;
    if (strcmp(verb, "submit") == 0)
        return voxsync_submit(client, word_or_null, tag, error);
    if (strcmp(verb, "group") == 0)
        return voxsync_group(client, word_or_null, error);
    if (strcmp(verb, "request") == 0)
        return voxsync_request(client, word, rest, tag, error);
    if (strcmp(verb, "call") == 0)
        return voxsync_call(client, word, rest, result, error);
    if (strcmp(verb, "post") == 0)
        return voxsync_post(&options->server, options->document, word, rest, result, error);
    if (strcmp(verb, "connect") == 0)
        return voxsync_connect(client, error);
    if (strcmp(verb, "drain") == 0)
        return voxsync_drain(client, 0, error);
    if (strcmp(verb, "poll") == 0)
        return voxsync_poll(client, (int)strtol(word, NULL, 10), error);
    if (strcmp(verb, "play") == 0)
        return play(puppet, strtoull(word, NULL, 10), error);
    if (strcmp(verb, "read") == 0)
        return voxsync_read(client, word_or_null, rest, result, error);
    if (strcmp(verb, "presence") == 0)
        return voxsync_set_presence(client, word, error);
    if (strcmp(verb, "token") == 0)
        return voxsync_set_token(client, word_or_null, error);
    if (strcmp(verb, "encore") == 0) {
        snprintf(puppet->encore, sizeof puppet->encore, "%s", word);
        return VOXSYNC_OK;
    }
    json_t *numbers = json_loads(rest, 0, NULL);
    enum voxsync_code code = obey_at(client, tag, verb, word, numbers, error);
    json_decref(numbers);
    return code;
}

static struct voxsync_options options_of(json_t *given, struct puppet *puppet)
{
    bool copy = json_is_true(json_object_get(given, "copy"));
    return (struct voxsync_options){
        .server = {json_string_value(json_object_get(given, "url")),
                   json_string_value(json_object_get(given, "token")),
                   (uint32_t)json_integer_value(json_object_get(given, "timeoutMs"))},
        .document = json_string_value(json_object_get(given, "document")),
        .client_id = json_string_value(json_object_get(given, "clientId")),
        .edits_file = json_string_value(json_object_get(given, "editsFile")),
        .copy = copy,
        .area = area_of(json_object_get(given, "area")),
        .context = puppet,
        .on_done = on_done,
        .on_revision = on_revision,
        .on_status = on_status,
        .on_update = copy ? on_update : NULL,
        .on_peers = on_peers,
        .on_token = json_is_true(json_object_get(given, "asksForTokens")) ? on_token : NULL,
    };
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    json_t *given = json_loads(argv[1], 0, NULL);
    struct puppet puppet = {.options = options_of(given, &puppet)};
    struct voxsync_error error;
    if (voxsync_open(&puppet.options, &puppet.client, &error) != VOXSYNC_OK) {
        emit("open", 0, &error, 0, NULL);
        json_decref(given);
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    char *line = NULL;
    size_t capacity = 0;
    for (uint64_t tag = 1; getline(&line, &capacity, stdin) > 0; tag++) {
        char *verb = strtok(line, " \n"), *word = strtok(NULL, " \n"), *rest = strtok(NULL, "\n");
        char *result = NULL;
        bool failed =
            obey(&puppet, tag, verb, word ? word : "", rest, &result, &error) != VOXSYNC_OK;
        emit("return", tag, failed ? &error : NULL, 0, result);
        free(result);
    }
    free(line);
    voxsync_close(puppet.client);
    json_decref(given);
    return 0;
}
