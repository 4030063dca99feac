/* Lets tests drive libvoxsync: voxsync-puppet URL TOKEN DOC TIMEOUT_MS [CLIENT_ID]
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
    emit("done", outcome->tag, outcome->error, outcome->revision, outcome->result);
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
        [VOXSYNC_ONLINE] = "online", [VOXSYNC_OFFLINE] = "offline", [VOXSYNC_SKIPPED] = "skipped"};
    (void)context;
    emit(names[change->status], 0, change->cause, change->revision, NULL);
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
    if (strcmp(verb, "submit") == 0)
        return voxsync_submit(client, word, tag, error);
    if (strcmp(verb, "group") == 0)
        return voxsync_group(client, *word ? word : NULL, error);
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
    if (strcmp(verb, "encore") != 0)
        abort();
    snprintf(puppet->encore, sizeof puppet->encore, "%s", word);
    return VOXSYNC_OK;
}

int main(int argc, char **argv)
{
    if (argc != 5 && argc != 6)
        return 2;
    struct puppet puppet = {0};
    puppet.options = (struct voxsync_options){
        .server = {argv[1], argv[2], (uint32_t)strtoul(argv[4], NULL, 10)},
        .document = argv[3],
        .client_id = argv[5],
        .context = &puppet,
        .on_done = on_done,
        .on_revision = on_revision,
        .on_status = on_status,
    };
    struct voxsync_error error;
    if (voxsync_open(&puppet.options, &puppet.client, &error) != VOXSYNC_OK)
        return 1;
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
    return 0;
}
