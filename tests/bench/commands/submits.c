#include "submits.h"

#include "doc/apply.h"
#include "doc/pack.h"
#include "must.h"
#include "scene.h"
#include "sync/json.h"

static void put_point(struct vx_buf *json, const char *before, struct vx_point point)
{
    char text[80];
    snprintf(text, sizeof text, "%s{\"x\":%d,\"y\":%d,\"z\":%d}", before, point.x, point.y,
             point.z);
    vx_buf_append_str(json, vx_str(text));
}

static bool skip(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void expand(struct vx_buf *json, const char *text, struct vx_box box)
{
    while (*text) {
        if (skip(&text, "$box")) {
            put_point(json, "\"min\":", box.min);
            put_point(json, ",\"max\":", box.max);
        } else if (skip(&text, "$aside")) {
            put_point(json, "", vx_add(box.min, (struct vx_point){2, 1, 3}));
        } else if (skip(&text, "$layer")) {
            vx_buf_append_str(json, vx_str("\"" SCENE_LAYER "\""));
        } else {
            vx_buf_append(json, skip(&text, "'") ? "\"" : text++, 1);
        }
    }
}

void put_text_submit(struct vx_buf *submits, const char *text, struct vx_box box)
{
    struct vx_buf json = {0};
    struct vx_arena arena = {0};
    struct vx_value commands;
    expand(&json, text, box);
    must(vx_json_parse(vx_buf_str(&json), &arena, &commands, bench_work.error));
    vx_put_value(submits, &commands);
    vx_arena_free(&arena);
    vx_buf_free(&json);
}

void apply_next(struct vx_doc **doc, struct vx_str *submits, struct vx_change *change)
{
    static struct vx_arena arena;
    struct vx_value commands;
    vx_arena_reset(&arena);
    vx_change_reset(change);
    must(vx_value_next(submits, &arena, &commands, bench_work.error));
    must(vx_apply(doc, commands.items, commands.size, change, &bench_work));
    require(change->command_count > 0, "a submit changed nothing");
}

void apply_all(struct vx_doc **doc, struct vx_str submits)
{
    struct vx_change change = {0};
    while (submits.size)
        apply_next(doc, &submits, &change);
    vx_change_free(&change);
}

void apply_text(struct vx_doc **doc, const char *text, struct vx_box box)
{
    struct vx_buf submit = {0};
    put_text_submit(&submit, text, box);
    apply_all(doc, vx_buf_str(&submit));
    vx_buf_free(&submit);
}
