/* What a replica holds and shows, against the ledger. */
#include "player.h"

static const struct vx_area no_voxels = {.kind = VX_AREA_NONE};

/* Amid a message, or stopped there, a mirror with less than all is ahead of its revision. */
static bool is_at_rest(const struct player *player)
{
    return !player->is_in_callback && !player->has_quit;
}

uint64_t digest_asked(const struct player *player, const struct vx_doc *version)
{
    struct vx_area area = player->options.area;
    area.box = vx_box_intersection(area.box, vx_world_box());
    return digest_in(version, &area);
}

void check_mirror(const struct player *player)
{
    const struct vx_replica *replica = player->replica;
    const struct vx_mirror *mirror = &replica->mirror;
    const struct vx_doc *truth = ledger_version(&player->sim->ledger, replica->revision);
    if (!player->options.mirrors || mirror->awaits_state || !is_at_rest(player))
        return;
    assert_int_equal(digest_in(mirror->doc, &no_voxels), digest_in(truth, &no_voxels));
    assert_int_equal(digest_in(mirror->doc, NULL),
                     digest_in(mirror->is_whole ? truth : mirror->doc, &mirror->area));
    if (vx_replica_progress(replica).is_synced)
        assert_int_equal(digest_in(mirror->doc, NULL), digest_asked(player, truth));
}

/* The layer "tally" never moves. */
bool holds_cell(const struct vx_area *area, struct vx_point cell)
{
    return vx_box_contains(vx_area_keys_at(area, (struct vx_point){0}),
                           vx_cube(vx_key_of(cell), 1));
}

static bool has_mark(const struct vx_doc *doc, const struct mark *mark)
{
    const struct vx_layer *layer = vx_doc_layer(doc, VX_LAYER, vx_str("tally"));
    struct vx_error error;
    struct vx_work work = vx_blocking_work(NULL, &error);
    vx_cell cell = VX_AIR;
    if (layer)
        assert_ok(vx_layer_get(layer, mark->cell, &work, &cell), &error);
    return vx_block_of(vx_first(cell)) == mark->block_id;
}

static void check_mark(struct player *player, const struct vx_doc *view)
{
    struct mark *mark = &player->mark;
    if (!mark->is_watched)
        return;
    const struct ledger *ledger = &player->sim->ledger;
    const struct submit *outcome = outcome_of(player, intent_at(player, mark->intent));
    mark->is_watched = !outcome || outcome->revision;
    for (uint64_t at = outcome ? outcome->revision : UINT64_MAX;
         mark->is_watched && at <= player->replica->revision; at++)
        mark->is_watched = has_mark(ledger_version(ledger, at), mark);
    if (!mark->is_watched)
        return;
    require(has_mark(view, mark), "%s does not see its own edit", player->account->user);
    met.own_edit_shown++;
    met.own_edit_while_awaited += outcome && outcome->revision <= player->replica->revision &&
                                  !player->replica->mirror.is_whole;
}

/* A peer with less than all cannot know the centre of a transform, and none decodes chunks. */
static bool is_predicted(const struct vx_mirror *mirror, const struct vx_value *commands)
{
    for (const struct vx_value *at = commands->items; at < commands->items + commands->size; at++)
        if (vx_field_is(at, "action", "chunks-replaced") ||
            (vx_field_is(at, "action", "layer-transformed") &&
             (!mirror->is_whole || mirror->area.kind != VX_AREA_ALL)))
            return false;
    return true;
}

static void apply_on_top(struct document *document, const struct vx_mirror *mirror,
                         struct vx_str body)
{
    struct vx_work work = work_on(document);
    struct vx_value commands;
    vx_arena_reset(&document->arena);
    vx_change_reset(&document->change);
    assert_ok(vx_value_parse(body, &document->arena, &commands, work.error), work.error);
    if (is_predicted(mirror, &commands))
        vx_predict(&document->doc, commands.items, commands.size,
                   mirror->area.kind == VX_AREA_ALL ? NULL : &mirror->area, &document->change,
                   &work);
}

/* A submit goes on top until the mirror has it. A peer with less than all may not be sent its
 * revision, and then keeps it there until it hears of a later one. */
static uint64_t expected_view(const struct player *player)
{
    const struct vx_replica *replica = player->replica;
    struct document expected = document_new();
    bool is_on_top = false;
    vx_doc_release(expected.doc);
    expected.doc = vx_doc_retain(replica->mirror.doc);
    for (const struct vx_operation *submit = replica->queue.submits; submit;
         submit = submit->next) {
        const struct submit *outcome = outcome_of(player, find_intent(player, submit->body));
        is_on_top |= submit == replica->queue.next_unlanded;
        if (!is_on_top)
            assert_true(outcome && (!is_at_rest(player) || outcome->revision <= replica->revision));
        if (is_on_top && submit->prediction != VX_TOO_SLOW)
            apply_on_top(&expected, &replica->mirror, submit->body);
        if (is_on_top && player->has_had_all && is_at_rest(player))
            require(!outcome || !outcome->revision || outcome->revision > replica->revision,
                    "a submit is in the view twice");
    }
    uint64_t digest = digest_of(&expected);
    document_free(&expected);
    return digest;
}

void check_view(struct player *player)
{
    struct vx_doc *view = NULL;
    struct vx_error error;
    if (!player->options.mirrors)
        return;
    assert_ok(vx_replica_view(player->replica, &view, &error), &error);
    assert_int_equal(digest_in(view, NULL), expected_view(player));
    assert_int_equal(digest_in(view, NULL), digest_in(view, &player->replica->mirror.area));
    met.view_with_submits += view != player->replica->mirror.doc;
    if (is_at_rest(player))
        check_mark(player, view);
    if (strikes(player, 2))
        check_changes(player, view);
}
