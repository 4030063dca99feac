/* Shows how the server is. Both commands fail unless it is healthy. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ask.h"

static double mebibytes(const json_t *status, const char *key)
{
    return (double)number_of(status, key) / (1 << 20);
}

static void describe_times(const json_t *status, const char *key)
{
    const json_t *times = json_object_get(status, key);
    long long count = number_of(times, "count");
    printf("%-12s %lld", key, count);
    if (count)
        printf(", %.2f ms on average",
               json_number_value(json_object_get(times, "seconds")) * 1000 / (double)count);
    putchar('\n');
}

static void describe_errors(json_t *errors)
{
    const char *code = NULL, *gap = "";
    json_t *count = NULL;
    fputs("errors       ", stdout);
    json_object_foreach(errors, code, count) {
        if (json_integer_value(count) == 0)
            continue;
        printf("%s%lld ", gap, json_integer_value(count));
        put_inert(stdout, code);
        gap = ", ";
    }
    puts(*gap ? "" : "none");
}

static void describe_status(const json_t *status)
{
    long long up_s = number_of(status, "uptimeSeconds");
    long long expires_ms = number_of(status, "certificateExpires");
    fputs("health       ", stdout);
    put_inert(stdout, text_of(status, "health"));
    fputs(*text_of(status, "cause") ? ": " : "", stdout);
    put_inert(stdout, text_of(status, "cause"));
    fputs("\nversion      ", stdout);
    put_inert(stdout, text_of(status, "version"));
    printf("\nup           %lld d %lld:%02lld:%02lld\n", up_s / 86400, up_s / 3600 % 24,
           up_s / 60 % 60, up_s % 60);
    if (expires_ms)
        printf("certificate  %.1f days left\n",
               difftime((time_t)(expires_ms / 1000), time(NULL)) / 86400);
    printf("peers        %lld\n", number_of(status, "peers"));
    printf("documents    %lld, %lld open\n", number_of(status, "documents"),
           number_of(status, "openDocuments"));
    printf("revisions    %lld\n", number_of(status, "revisions"));
    describe_times(status, "commits");
    describe_times(status, "checkpoints");
    describe_errors(json_object_get(status, "errors"));
    printf("memory       %.0f MiB; the cache has %.0f of %.0f MiB\n",
           mebibytes(status, "memoryBytes"), mebibytes(status, "cacheBytes"),
           mebibytes(status, "cacheLimitBytes"));
    printf("files        %lld of %lld\n", number_of(status, "openFiles"),
           number_of(status, "maxFiles"));
    printf("disk         %.0f MiB free\n", mebibytes(status, "diskFreeBytes"));
}

static enum exit_status judge(const struct invocation *call, json_t *result, const char *key,
                              describe_fn *describe)
{
    bool is_healthy = strcmp(text_of(result, key), "ok") == 0;
    TRY(present(call, result, describe));
    return is_healthy ? EXIT_OK : EXIT_FAILED;
}

enum exit_status run_status(const struct invocation *call)
{
    json_t *status = NULL;
    TRY(fetch(call, "status", call->params, &status));
    return judge(call, status, "health", describe_status);
}

static void describe_health(const json_t *health)
{
    print_line(text_of(health, "status"));
}

enum exit_status run_health(const struct invocation *call)
{
    struct voxsync_error error;
    char *text = NULL;
    if (voxsync_health(&call->server, &text, &error) != VOXSYNC_OK)
        return report(&error);
    json_t *health = json_loads(text, 0, NULL);
    free(text);
    return health ? judge(call, health, "status", describe_health)
                  : complain(EXIT_FAILED, "cannot read the result");
}
