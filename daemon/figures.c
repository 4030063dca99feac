#include "daemon/figures.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdarg.h>
#include <sys/resource.h>

#include "daemon/host.h"
#include "doc/pack.h"

#define FIELD(name) offsetof(struct figures, name)

struct figures {
    struct vx_hub_figures hub;
    struct vx_storage_figures storage;
    enum vx_condition condition;
    struct vx_error cause;
    uint64_t is_healthy, free_bytes, transfers, lost_lines;
    uint64_t started_s, cpu_us, resident_bytes, files, max_files;
};

/* A name that ends in _total is a counter's. Each field is a uint64_t. */
static const struct row {
    const char *metric, *key;
    size_t field;
    const char *help;
} rows[] = {
    {"voxsync_peers", "peers", FIELD(hub.peers), "Sockets that have been welcomed."},
    {"voxsync_connections", "connections", FIELD(hub.sessions), "Sockets and running requests."},
    {"voxsync_documents", "documents", FIELD(storage.docs), "Documents that are not deleted."},
    {"voxsync_open_documents", "openDocuments", FIELD(hub.docs), "Documents in memory."},
    {"voxsync_revisions_total", "revisions", FIELD(hub.revisions), "Revisions made durable."},
    {"voxsync_unsaved_bytes", "unsavedBytes", FIELD(hub.unsaved_bytes),
     "Edits that are in the log and wait for a checkpoint."},
    {"voxsync_cache_bytes", "cacheBytes", FIELD(storage.cache_bytes), "Size of the chunk cache."},
    {"voxsync_cache_limit_bytes", "cacheLimitBytes", FIELD(storage.cache_budget_bytes),
     "The most that the chunk cache takes."},
    {"voxsync_cache_hits_total", "cacheHits", FIELD(storage.cache_hits), "Reads from the cache."},
    {"voxsync_cache_misses_total", "cacheMisses", FIELD(storage.cache_misses),
     "Reads that the cache could not answer."},
    {"voxsync_input_queue_bytes", "inputQueueBytes", FIELD(hub.input_bytes),
     "Messages that wait behind another of their connection."},
    {"voxsync_output_queue_bytes", "outputQueueBytes", FIELD(hub.output_bytes),
     "Answers to requests that have not yet been sent."},
    {"voxsync_commit_queue_revisions", "commitQueueRevisions", FIELD(hub.uncommitted),
     "Revisions that wait for the disk."},
    {"voxsync_tasks", "tasks", FIELD(hub.tasks), "Tasks that run on a worker or wait for one."},
    {"voxsync_transfers", "transfers", FIELD(transfers), "Imports and exports over HTTP."},
    {"voxsync_healthy", NULL, FIELD(is_healthy), "1 if /healthz says ok, else 0."},
    {"voxsync_disk_free_bytes", "diskFreeBytes", FIELD(free_bytes), "Room for the data folder."},
    {"voxsync_log_lost_lines_total", "logLostLines", FIELD(lost_lines),
     "Lines of the log that were suppressed or dropped."},
    {"process_start_time_seconds", NULL, FIELD(started_s), "When the server started, since 1970."},
    {"process_resident_memory_bytes", "memoryBytes", FIELD(resident_bytes), "Resident memory."},
    {"process_open_fds", "openFiles", FIELD(files), "Open files and sockets."},
    {"process_max_fds", "maxFiles", FIELD(max_files), "The limit on open files and sockets."},
    {0},
};

static uint64_t value_of(const struct figures *figures, const struct row *row)
{
    return *(const uint64_t *)(const void *)((const char *)figures + row->field);
}

static uint64_t count_files(void)
{
    uint64_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count - 1; /* One was the folder's own. */
}

static void measure_process(struct figures *figures)
{
    struct rlimit limit = {0};
    struct timespec cpu = {0};
    size_t resident = 0;
    getrlimit(RLIMIT_NOFILE, &limit);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    uv_resident_set_memory(&resident);
    figures->cpu_us = (uint64_t)cpu.tv_sec * 1000000 + (uint64_t)cpu.tv_nsec / 1000;
    figures->resident_bytes = resident;
    figures->files = count_files();
    figures->max_files = limit.rlim_cur;
}

static void measure(struct figures *figures, struct vx_connections *connections)
{
    struct vx_health *health = &connections->health;
    *figures = (struct figures){.hub = vx_hub_measure(connections->hub),
                                .free_bytes = (uint64_t)health->free_bytes,
                                .transfers = vx_transfers_count(&connections->transfers),
                                .lost_lines = vx_log_lines_lost(),
                                .started_s = (uint64_t)connections->started_ms / 1000};
    figures->hub.sessions--; /* One is that which asks. */
    vx_storage_measure(health->store, &figures->storage);
    figures->condition = vx_health_judge(health, &figures->cause);
    figures->is_healthy = figures->condition == VX_HEALTHY;
    measure_process(figures);
}

__attribute__((format(printf, 2, 3))) static void put(struct vx_buf *out, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    vx_buf_append_str(out, vx_str(line));
}

static void introduce(struct vx_buf *out, const char *metric, const char *type, const char *help)
{
    put(out, "# HELP %s %s\n# TYPE %s %s\n", metric, help, metric, type);
}

static double seconds(uint64_t us)
{
    return (double)us / 1e6;
}

static void put_histogram(struct vx_buf *out, const char *metric,
                          const struct vx_histogram *histogram, const char *help)
{
    uint64_t count = 0;
    introduce(out, metric, "histogram", help);
    for (size_t i = 0; i < VX_BUCKETS; i++) {
        count += histogram->buckets[i];
        put(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", metric, seconds(vx_bucket_bounds_us[i]),
            count);
    }
    put(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", metric, histogram->count);
    put(out, "%s_sum %.6f\n", metric, seconds(histogram->sum_us));
    put(out, "%s_count %" PRIu64 "\n", metric, histogram->count);
}

void vx_put_metrics(void *asking, struct vx_buf *out)
{
    struct vx_connections *connections = ((struct vx_connection *)asking)->owner;
    struct figures figures;
    measure(&figures, connections);
    introduce(out, "voxsync_build_info", "gauge", "Always 1.");
    put(out, "voxsync_build_info{version=\"" VOXSYNC_VERSION "\"} 1\n");
    put_histogram(out, "voxsync_commit_seconds", &figures.storage.commits,
                  "Time to make a batch of writes durable.");
    put_histogram(out, "voxsync_checkpoint_seconds", &figures.storage.checkpoints,
                  "Time to save a document to its region files.");
    introduce(out, "voxsync_errors_total", "counter", "Errors and rejections given to clients.");
    for (enum vx_code code = VX_INVALID; code <= VX_STORAGE; code++)
        put(out, "voxsync_errors_total{code=\"%s\"} %" PRIu64 "\n", vx_code_name(code),
            connections->errors[code]);
    if (connections->tls.loaded) {
        introduce(out, "voxsync_certificate_expiry_seconds", "gauge",
                  "When the certificate expires, since 1970.");
        put(out, "voxsync_certificate_expiry_seconds %" PRId64 "\n", connections->tls.expires_s);
    }
    for (const struct row *row = rows; row->metric; row++) {
        introduce(out, row->metric, strstr(row->metric, "_total") ? "counter" : "gauge", row->help);
        put(out, "%s %" PRIu64 "\n", row->metric, value_of(&figures, row));
    }
    introduce(out, "process_cpu_seconds_total", "counter", "User and system time.");
    put(out, "process_cpu_seconds_total %.6f\n", seconds(figures.cpu_us));
}

static void put_times(struct vx_buf *out, const struct vx_histogram *histogram)
{
    vx_put_map(out, 2);
    vx_put_uint(vx_key(out, "count"), histogram->count);
    vx_put_real(vx_key(out, "seconds"), seconds(histogram->sum_us));
}

void vx_put_status(void *asking, struct vx_buf *out)
{
    struct vx_connections *connections = ((struct vx_connection *)asking)->owner;
    struct figures figures;
    measure(&figures, connections);
    size_t map = vx_open_map(out), pairs = 6;
    vx_put_text(vx_key(out, "version"), VOXSYNC_VERSION);
    vx_put_text(vx_key(out, "health"), vx_condition_name(figures.condition));
    vx_put_int(vx_key(out, "uptimeSeconds"), (vx_clock_ms() - connections->started_ms) / 1000);
    put_times(vx_key(out, "commits"), &figures.storage.commits);
    put_times(vx_key(out, "checkpoints"), &figures.storage.checkpoints);
    vx_put_map(vx_key(out, "errors"), VX_STORAGE - VX_INVALID + 1);
    for (enum vx_code code = VX_INVALID; code <= VX_STORAGE; code++)
        vx_put_uint(vx_key(out, vx_code_name(code)), connections->errors[code]);
    if (!figures.is_healthy) {
        vx_put_text(vx_key(out, "cause"), figures.cause.message);
        pairs++;
    }
    if (connections->tls.loaded) {
        vx_put_int(vx_key(out, "certificateExpires"), connections->tls.expires_s * 1000);
        pairs++;
    }
    for (const struct row *row = rows; row->metric; row++) {
        if (row->key) {
            vx_put_uint(vx_key(out, row->key), value_of(&figures, row));
            pairs++;
        }
    }
    vx_close_map(out, map, pairs);
}
