/* voxsync import and export. */
#include "transfer.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/export.h"
#include "formats/import.h"
#include "past.h"
#include "values.h"

#define CLEAR_LINE "\r\033[K"
/* A line that has wrapped could not be cleared. */
#define NO_WRAP "\033[?7l"
#define WRAP "\033[?7h"

static atomic_bool interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

/* The first signal has the job clean up, and a second ends the program at once. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction inherited;
        sigaction(numbers[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN || numbers[i] != SIGHUP) /* As under nohup. */
            sigaction(numbers[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN);
}

static void show_progress(const char *path, double fraction)
{
    fprintf(stderr, CLEAR_LINE NO_WRAP "%3d%% ", (int)(100 * fraction));
    put_inert(stderr, path);
    fputs(WRAP, stderr);
    fflush(stderr);
}

static enum exit_status read_point(const struct invocation *call, const char *key, int32_t limit,
                                   struct vx_point *point)
{
    const json_t *given = json_object_get(call->params, key);
    long long x = number_of(given, "x"), y = number_of(given, "y"), z = number_of(given, "z");
    if (x < -VX_WORLD_LIMIT || y < -VX_WORLD_LIMIT || z < -VX_WORLD_LIMIT || x > limit ||
        y > limit || z > limit)
        return complain(EXIT_WRONG_CALL, "--%s: expected integers from %d to %d", key,
                        -VX_WORLD_LIMIT, limit);
    *point = (struct vx_point){(int32_t)x, (int32_t)y, (int32_t)z};
    return EXIT_OK;
}

static enum exit_status read_places(const struct invocation *call,
                                    struct vx_format_options *options)
{
    TRY(set_position(call->params, "position", call->options[OPTION_POSITION]));
    TRY(set_box(call));
    TRY(read_point(call, "position", VX_WORLD_LIMIT - 1, &options->position));
    TRY(read_point(call, "min", VX_WORLD_LIMIT, &options->box.min));
    TRY(read_point(call, "max", VX_WORLD_LIMIT, &options->box.max));
    if (options->has_box && vx_box_is_empty(options->box))
        return complain(EXIT_WRONG_CALL, "--max must lie above --min on each axis");
    if (options->as_template && call->options[OPTION_POSITION])
        return complain(EXIT_WRONG_CALL, "a --template has no --position");
    long long revision = 0;
    TRY(find_point(call, call->options[OPTION_AT], POINT_STATE, &revision));
    options->revision = (uint64_t)revision;
    return EXIT_OK;
}

static enum exit_status prepare(const struct invocation *call, const struct vx_format *format,
                                bool is_export, struct vx_job *job)
{
    const char *const *given = call->options;
    if (given[OPTION_FORMAT] && !(format = vx_format_named(given[OPTION_FORMAT]))) {
        struct vx_buf names = {0};
        vx_list_formats(&names, is_export);
        note("--format: expected one of %s, not \"%s\"", names.failed ? "" : names.bytes,
             given[OPTION_FORMAT]);
        vx_buf_free(&names);
        return EXIT_WRONG_CALL;
    }
    *job = (struct vx_job){
        .server = &call->server,
        .document = call->operands[0],
        .options = {.format = format,
                    .as_template = given[OPTION_TEMPLATE],
                    .has_revision = given[OPTION_AT],
                    .has_box = given[OPTION_MIN],
                    .layer = given[OPTION_LAYER],
                    .dimension = given[OPTION_DIMENSION],
                    .blocks = given[OPTION_BLOCKS],
                    .onto = given[OPTION_ONTO],
                    .view = given[OPTION_VIEW]},
        .interrupted = &interrupted,
        .show_progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    TRY(read_places(call, &job->options));
    catch_signals();
    return EXIT_OK;
}

static void print_count(const json_t *summary, const char *key, const char *noun)
{
    long long count = number_of(summary, key);
    if (count)
        printf(", %lld %s%s", count, noun, plural(count));
}

static void describe_summary(const json_t *summary)
{
    long long voxels = number_of(summary, "voxels");
    bool is_import = json_object_get(summary, "layers");
    printf("%s %lld voxel%s", is_import ? "imported" : "exported", voxels, plural(voxels));
    print_count(summary, "layers", "layer");
    print_count(summary, "templates", "template");
    print_count(summary, "objects", "object");
    print_count(summary, "newBlocks", "new block");
    print_count(summary, "reusedBlocks", "reused block");
    printf(" %s revision %lld\n", is_import ? "as" : "of", number_of(summary, "revision"));
    const json_t *notes = json_object_get(summary, "notes"), *entry;
    size_t i;
    json_array_foreach(notes, i, entry) {
        printf("  ");
        put_inert(stdout, text_of(entry, "text"));
        printf(": %lld\n", number_of(entry, "count"));
    }
}

static void add_note(json_t *notes, const char *text, uint64_t count)
{
    json_t *entry = json_object();
    set_value(entry, "text", json_string(text));
    set_number(entry, "count", (long long)count);
    append_value(notes, entry);
}

static enum exit_status conclude(const struct invocation *call, const struct vx_job *job,
                                 bool is_import, const struct voxsync_error *error)
{
    if (job->show_progress) {
        fputs(CLEAR_LINE, stderr);
        fflush(stderr);
    }
    if (error && interrupted && !job->line_fault)
        return complain(EXIT_FAILED, "interrupted; nothing has changed");
    if (error)
        return report(error);
    json_t *summary = json_object(), *notes = json_array();
    set_number(summary, "revision", (long long)job->revision);
    set_number(summary, "voxels", (long long)job->voxels);
    if (is_import) {
        set_number(summary, "layers", (long long)job->layers);
        set_number(summary, "templates", (long long)job->templates);
        set_number(summary, "objects", (long long)job->objects);
        set_number(summary, "newBlocks", (long long)job->new_blocks);
        set_number(summary, "reusedBlocks", (long long)job->reused_blocks);
    }
    for (size_t i = 0; i < job->note_count; i++)
        add_note(notes, job->notes[i].text, job->notes[i].count);
    if (job->other_notes)
        add_note(notes, "others", job->other_notes);
    set_value(summary, "notes", notes);
    return present(call, summary, describe_summary);
}

enum exit_status import_as(const struct invocation *call, const struct vx_format *format)
{
    struct vx_job job;
    struct voxsync_error error;
    TRY(prepare(call, format, false, &job));
    return conclude(call, &job, true,
                    vx_import_files(&job, call->operands + 1, &error) ? &error : NULL);
}

enum exit_status export_as(const struct invocation *call, const struct vx_format *format)
{
    struct vx_job job;
    struct voxsync_error error;
    if (strcmp(call->operands[1], "-") == 0)
        return complain(EXIT_WRONG_CALL, "this writes a file, and cannot write to standard output");
    TRY(prepare(call, format, true, &job));
    return conclude(call, &job, false,
                    vx_export_file(&job, call->operands[1], &error) ? &error : NULL);
}

enum exit_status run_import(const struct invocation *call)
{
    return import_as(call, NULL);
}

enum exit_status run_export(const struct invocation *call)
{
    return export_as(call, NULL);
}
