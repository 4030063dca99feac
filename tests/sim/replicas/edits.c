/* What players do. */
#include "doc/pack.h"
#include "player.h"
#include "support/script.h"
#include "sync/json.h"

enum {
    FIRST_MARK = 1000, /* Each mark has a block id of its own. */
    /* The revisions up to this one lay the ground, and are not taken back. */
    LAST_OF_SETUP = 2,
};

struct question {
    uint64_t tag;
    const char *method;
    struct vx_area area;
    size_t intents; /* It must see so many. */
};

/* Frees the text, which is commands with commas between them. False if it repeats an intent. */
static bool submit_text(struct player *player, struct vx_buf *text, const char *group)
{
    struct vx_arena arena = {0};
    struct vx_buf array = {0};
    struct vx_error error;
    struct intent intent = {.is_open = true};
    print(&array, "[%s]", text->bytes);
    struct vx_value commands = parse_json(&arena, vx_buf_str(&array));
    vx_put_value(&intent.commands, &commands);
    bool is_new = !find_intent(player, vx_buf_str(&intent.commands));
    if (is_new) {
        vx_buf_append(&player->intents, &intent, sizeof intent);
        met.offline_submit += player->replica->status == VX_CONNECTING;
        assert_ok(vx_replica_submit(player->replica, &commands, vx_str(group), intent_count(player),
                                    &error),
                  &error);
    } else {
        vx_buf_free(&intent.commands);
    }
    vx_arena_free(&arena);
    vx_buf_free(&array);
    vx_buf_free(text);
    return is_new;
}

static struct mark new_mark(struct player *player)
{
    size_t number = (size_t)(player->account - player->sim->ledger.accounts);
    return (struct mark){.intent = intent_count(player),
                         .cell = scene_point(&player->sim->scene),
                         .block_id =
                             (uint32_t)(FIRST_MARK + ACCOUNTS * intent_count(player) + number)};
}

static void watch(struct player *player, struct mark mark)
{
    player->mark = mark;
    player->mark.is_watched = player->options.mirrors && !player->is_in_callback &&
                              vx_replica_progress(player->replica).is_synced &&
                              player->replica->line.served_area.kind == player->options.area.kind &&
                              holds_cell(&player->options.area, mark.cell);
    check_view(player);
}

/* A cell, or so many that peers with effects are told that the box is stale. */
static void submit_mark(struct player *player)
{
    struct vx_buf text = {0};
    struct mark mark = new_mark(player);
    struct vx_box box = vx_box_intersection(
        vx_cube(vx_sub(mark.cell, vx_point_all(VX_CHUNK_EDGE / 2)), VX_CHUNK_EDGE + 1),
        vx_world_box());
    if (strikes(player, 3))
        print(&text, COMMAND("box-filled", "tally", BOX ",'blockId':%u"), CORNERS(box),
              mark.block_id);
    else
        print(&text, "['tally',%d,%d,%d,%u,0]", XYZ(mark.cell), mark.block_id);
    submit_text(player, &text, strikes(player, 2) ? "stroke" : "");
    watch(player, mark);
}

void submit_past_a_frame(struct player *player, bool resets)
{
    struct vx_buf text = {0};
    struct mark mark = new_mark(player);
    print(&text, "['tally',%d,%d,%d,%u,0],", XYZ(mark.cell), mark.block_id);
    if (resets)
        print(&text, ON_OBJECTS("layer-added", ""));
    else
        print_bulk(&text, VX_MAX_BLOCK_ID);
    for (unsigned i = 0; resets && i < 22; i++)
        print(&text,
              "," ON_OBJECTS("added", "'object':{'id':'%u','x':0,'y':0,'z':0,'note':'%050000u'}"),
              i, i);
    submit_text(player, &text, "");
    watch(player, mark);
    print(&text, resets ? ON_OBJECTS("layer-removed", "") : REMOVE("bulk"));
    submit_text(player, &text, "");
}

static void print_deed(struct player *player, struct vx_buf *out)
{
    const struct ledger *ledger = &player->sim->ledger;
    struct vx_box box = scene_box(&player->sim->scene);
    int32_t last = (int32_t)ledger->revision, oldest = last > 12 ? last - 10 : LAST_OF_SETUP;
    int32_t revision = random_between(chance(player), oldest, last);
    unsigned choice = random_below(chance(player), 10);
    if (choice < 7)
        print(out, "{'action':'%s'", choice < 5 ? "undo" : "redo");
    else if (choice == 7)
        print(out, "{'action':'restored','revision':%d", revision);
    else if (choice == 8)
        print(out, "{'action':'reverted','revision':%d", revision + 1);
    else
        print(out, "{'action':'rolled-back','users':['%s'],'since':%d",
              ledger->accounts[CLIENTS + random_below(chance(player), PLAYERS)].user, revision + 1);
    if ((choice == 7 || choice == 9) && strikes(player, 2))
        print(out, "," BOX, CORNERS(box));
    print(out, ",'unlike':%zu}", intent_count(player));
}

/* Who is concerned by a cell depends on where its layer was when it was written. */
static void print_write_and_move(struct player *player, struct vx_buf *out)
{
    struct vx_point cell = scene_point(&player->sim->scene);
    if (strikes(player, 2))
        print(out, MOVE("b", 20) ",");
    print(out, "['b',%d,%d,%d,%zu,0]," MOVE("b", -20), XYZ(cell), 1 + intent_count(player) % 9);
}

/* What follows a new generator in the same submit has to generate for itself. */
static void print_terrain(struct player *player, struct vx_buf *out)
{
    static const char *const generators[] = {"{'name':'flat'}", "{'name':'flat','seed':1}", "false",
                                             "{'name':'classic'}"};
    const char *layer = strikes(player, 2) ? "a" : "b";
    struct vx_box box = scene_box(&player->sim->scene);
    if (strikes(player, 3))
        print(out, COMMAND("terrain-generated", "%s", BOX), layer, CORNERS(box));
    else
        print(out, COMMAND("updated", "%s", "'options':{'generator':%s}"), layer,
              generators[random_below(chance(player), strikes(player, 8) ? 4 : 3)]);
    print(out, ",");
    scene_command(&player->sim->scene, out);
}

void submit_something(struct player *player)
{
    struct vx_buf text = {0};
    if (strikes(player, 4)) {
        submit_mark(player);
        return;
    }
    if (strikes(player, player->weather->terrain))
        print_terrain(player, &text);
    else if (strikes(player, 4))
        print_deed(player, &text);
    else if (strikes(player, 8))
        print_write_and_move(player, &text);
    else
        scene_commands(&player->sim->scene, strikes(player, 4) ? 3 : 1, &text);
    submit_text(player, &text, strikes(player, 3) ? "stroke" : "");
}

/* Frees the text, which is the fields of `params`. */
static void ask_text(struct player *player, struct question question, struct vx_buf *text)
{
    struct vx_arena arena = {0};
    struct vx_buf map = {0};
    struct vx_error error;
    print(&map, "{%s}", text->size ? text->bytes : "");
    struct vx_value params = parse_json(&arena, vx_buf_str(&map));
    question.tag = ++player->last_question;
    question.intents = intent_count(player);
    vx_buf_append(&player->asked, &question, sizeof question);
    assert_ok(
        vx_replica_request(player->replica, vx_str(question.method), &params, question.tag, &error),
        &error);
    vx_arena_free(&arena);
    vx_buf_free(&map);
    vx_buf_free(text);
}

static void ask_something(struct player *player)
{
    static const char *const methods[] = {"digest",     "digest",     "digest", "stage.open",
                                          "stage.open", "checkpoint", "compact"};
    struct vx_buf text = {0};
    struct question question = {.method = methods[random_below(chance(player), COUNT_OF(methods))]};
    if (strcmp(question.method, "digest") == 0 && strikes(player, 2)) {
        question.area = (struct vx_area){VX_AREA_BOX, scene_box(&player->sim->scene)};
        print(&text, BOX, CORNERS(question.area.box));
    }
    ask_text(player, question, &text);
}

static void publish(struct player *player, const struct vx_value *stage)
{
    struct vx_buf id = {0}, text = {0};
    vx_put_json(&id, stage);
    for (unsigned i = 0; i < 2; i++) {
        print(&text, "'stage':%.*s,'commands':[", (int)id.size, id.bytes);
        scene_command(&player->sim->scene, &text);
        print(&text, "]");
        ask_text(player, (struct question){.method = "stage.put"}, &text);
    }
    print(&text, "'stage':%.*s", (int)id.size, id.bytes);
    ask_text(player, (struct question){.method = "stage.commit"}, &text);
    vx_buf_free(&id);
}

static void check_digest(struct player *player, const struct question *question,
                         const struct vx_value *result)
{
    uint64_t revision = number_at(result, "revision");
    assert_int_equal(hex_at(result, "digest"),
                     digest_in(ledger_version(&player->sim->ledger, revision), &question->area));
    for (size_t i = 0; i < question->intents; i++) {
        const struct submit *outcome = outcome_of(player, intent_at(player, i));
        require(!intent_at(player, i)->is_open && (!outcome || outcome->revision <= revision),
                "a request has overtaken a submit");
    }
    met.answered_digest++;
}

void take_answer(struct player *player, const struct vx_event *event)
{
    struct vx_buf *asked = &player->asked;
    require(asked->size, "it answers a request that is not open");
    struct question question = *VX_ITEMS(asked, struct question);
    memmove(asked->bytes, asked->bytes + sizeof question, asked->size -= sizeof question);
    assert_int_equal(event->tag, question.tag);
    if (event->cause)
        met.abandoned_request += event->cause->blame == VX_BLAME_ABANDONED;
    else if (strcmp(question.method, "digest") == 0)
        check_digest(player, &question, event->value);
    else if (strcmp(question.method, "stage.open") == 0)
        publish(player, field(event->value, "stage"));
}

/* A box may be empty, or reach past the edge of the world. */
struct vx_area some_area(struct player *player)
{
    struct vx_area area = player->options.area;
    struct vx_point step = random_point(chance(player), vx_cube(vx_point_all(-12), 25));
    if (strikes(player, 3))
        return (struct vx_area){.kind = strikes(player, 4) ? VX_AREA_NONE : VX_AREA_ALL};
    if (area.kind == VX_AREA_BOX && strikes(player, 2))
        return (struct vx_area){VX_AREA_BOX, vx_box_moved(area.box, step)};
    area = (struct vx_area){VX_AREA_BOX, scene_box(&player->sim->scene)};
    if (strikes(player, 5))
        area.box = vx_cube(vx_sub(area.box.min, vx_point_all(100)), 200);
    if (strikes(player, 20))
        area.box.max.y = area.box.min.y;
    return area;
}

void move_area(struct player *player)
{
    struct vx_area area = some_area(player);
    vx_replica_set_area(player->replica, &area);
    player->options.area = area;
    player->mark.is_watched &= holds_cell(&area, player->mark.cell);
    player->has_had_all &= area.kind == VX_AREA_ALL;
    met.area_move++;
}

void player_act(struct player *player)
{
    if (player->replica->status == VX_STOPPED)
        return;
    unsigned choice = random_below(chance(player), 20);
    if (choice < 2)
        ask_something(player);
    else if (choice < 6)
        move_area(player);
    for (unsigned left = choice < 6 ? 0 : choice < 18 ? 1 : 4; left > 0; left--)
        submit_something(player);
    if (strikes(player, 2))
        check_view(player);
    player_serve(player);
}
