/* Region files, past their checksums. The script's values are records, [kind, content], and then
 * damage to the file (damage.h). Content that is bytes goes in as it is. In a pointer to the file
 * 1, the offset is the number of an earlier record, and the real address is put in.
 *
 * The last root is then checked as by `fsck`, read, sent and edited.
 */
#include "damage.h"
#include "doc/pack.h"
#include "doc/tree.h"
#include "fuzz.h"
#include "lines.h"
#include "storage/audit.h"
#include "storage/compression.h"
#include "support/saved.h"
#include "support/script.h"
#include "sync/pages.h"

/* The items of a pointer. */
enum {
    FILE_AT = 5,
    OFFSET_AT,
    SIZE_AT,
    CHECKSUM_AT,
    POINTER_ITEMS = 24,
};

enum {
    MOST_PAGES = 4
};

static struct vx_buf addresses; /* Of the records so far. */

typedef void pointer_changer(struct vx_value *items);

static void change_pointers(struct vx_value *value, pointer_changer *change)
{
    if (value->type != VX_ARRAY)
        return;
    struct vx_value *items = value->items;
    if (value->size == POINTER_ITEMS && items[FILE_AT].type == VX_INT &&
        items[FILE_AT].integer == 1 && items[OFFSET_AT].type == VX_INT)
        change(items);
    for (size_t i = 0; i < value->size; i++)
        change_pointers(&items[i], change);
}

static void set_address(struct vx_value *items, struct vx_address address)
{
    items[OFFSET_AT] = vx_value_number(address.offset);
    items[SIZE_AT] = vx_value_number(address.size);
    items[CHECKSUM_AT] = vx_value_number(address.checksum);
}

static void number_to_address(struct vx_value *items)
{
    if ((uint64_t)items[OFFSET_AT].integer < VX_COUNT(&addresses, struct vx_address))
        set_address(items, VX_ITEMS(&addresses, struct vx_address)[items[OFFSET_AT].integer]);
}

static struct vx_regions *regions(void)
{
    return &((struct vx_parts *)saved.stored)->regions;
}

static struct vx_address add_record(struct vx_region_writer *writer, unsigned kind,
                                    struct vx_value *content)
{
    struct vx_address address;
    struct vx_buf plain = {0};
    change_pointers(content, number_to_address);
    if (content->type == VX_BIN)
        vx_buf_append_str(&plain, vx_value_str(content));
    else
        script_put(&plain, VX_MSGPACK, content);
    assert_ok(vx_region_append_plain(writer, kind, &plain, &address, &saved.error), &saved.error);
    vx_buf_append(&addresses, &address, sizeof address);
    return address;
}

/* Gives the address of the last root. */
static struct vx_address write_records(struct script script)
{
    struct vx_address root = {0};
    struct vx_region_writer writer;
    assert_ok(vx_region_writer_open(&writer, regions(), 1, &saved.error), &saved.error);
    for (struct cue cue; script_next(&script, &cue);) {
        struct vx_value *items = cue.value.items;
        if (cue.value.type != VX_ARRAY || cue.value.size != 2 || items->type != VX_INT)
            continue;
        struct vx_address address = add_record(&writer, (uint8_t)items->integer, items + 1);
        if (items->integer == VX_ROOT_RECORD)
            root = address;
    }
    assert_ok(vx_region_sync(&writer, &saved.error), &saved.error);
    vx_region_writer_free(&writer);
    vx_arena_free(&script.arena);
    return root;
}

static enum vx_code pass_record(void *context, struct vx_address address, unsigned kind)
{
    (void)context, (void)address, (void)kind;
    return VX_OK;
}

/* And looks at it as a repair would. */
static void damage(struct script script, struct vx_address root)
{
    struct vx_buf file = {0};
    struct vx_str stream;
    uint64_t room = 0;
    bool is_damaged = false;
    assert_ok(vx_read_whole(saved.region.text, &file, &saved.error), &saved.error);
    for (struct cue cue; script_next(&script, &cue);)
        is_damaged |= damage_file(&file, &cue);
    if (is_damaged) {
        assert_ok(
            vx_publish_file(regions()->folder, "1.vxr", vx_buf_str(&file), true, &saved.error),
            &saved.error);
        vx_region_scan(saved.region.text, &room, pass_record, NULL, &saved.error);
        file.size = 0;
        vx_region_recover(regions(), root, VX_ROOT_RECORD, &file, &stream);
    }
    vx_buf_free(&file);
    vx_arena_free(&script.arena);
}

/* Pointers can lead to one node many times over, so a small file can hold a vast document. */
static bool is_small(void)
{
    const struct vx_doc *doc = saved.document.doc;
    for (uint32_t i = 0; i < doc->count; i++)
        if (doc->layers[i].chunks && doc->layers[i].chunks->summary.leaves > 1000)
            return false;
    return true;
}

static void send_to_a_peer(void)
{
    struct vx_work work = work_on(&saved.document);
    struct vx_page page = {saved.document.doc, .spelling = VX_JSON};
    struct vx_describing at = {0};
    struct vx_buf wanted = {0};
    for (unsigned i = 0; i < MOST_PAGES && !at.done; i++)
        vx_page_of_state(&page, &at, &work);
    vx_want(&wanted, VX_EVERY_LAYER, vx_all_keys());
    for (unsigned i = 0; i < MOST_PAGES && wanted.size; i++)
        vx_page_of_chunks(&page, &wanted, &work);
    vx_buf_free(&wanted);
    vx_buf_free(&page.bytes);
}

static void use_document(void)
{
    static const char *const edits[] = {
        SET("a", 1, 2),    ROW("land", 0, 20, 3), MOVE("a", 1),      CLONE("a", "z"),
        MERGE("a", "z"),   MIRROR("z"),           BLOCK(2, "b"),     BLOCK_TO(1, 1),
        OBJECT("j", 0, 0), BLOCKSET("u"),         REBASE("land", 3),
    };
    struct document *document = &saved.document;
    try_ask(document, vx_query_info, " ");
    try_ask(document, vx_query_digest, " ");
    try_ask(document, vx_query_count, " ");
    try_ask(document, vx_query_read, "'min':" AT(-40) ",'max':{'x':40,'y':2,'z':2}");
    try_ask(document, vx_query_raycast,
            "'origin':" AT(-9) ",'direction':" AT(1) ",'maxDistance':99");
    send_to_a_peer();
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        try_submit(document, "%s", edits[i]);
    try_ask(document, vx_query_digest, " ");
}

static enum vx_code pass_audit(void *context, struct vx_audit *audit)
{
    (void)context, (void)audit;
    return VX_OK;
}

static void tear_down(void)
{
    saved_tear_down(NULL);
}

static void make_document(void)
{
    static unsigned runs;
    char name[32];
    if (runs == 0)
        atexit(tear_down);
    else if (runs % RUNS_FOR_A_STORE == 0)
        tear_down();
    if (runs % RUNS_FOR_A_STORE == 0)
        saved_set_up(NULL);
    snprintf(name, sizeof name, "run-%u", runs++);
    saved_begin(name);
}

static void run(struct vx_str input)
{
    make_document();
    struct vx_address root = write_records(script_of(input));
    damage(script_of(input), root);
    assert_ok(saved_commit((struct vx_write){.kind = VX_WRITE_ROOT, .root = {1, .address = root}}),
              &saved.error);
    enum vx_code code =
        vx_load_root((struct vx_parts *)saved.stored, root, saved.document.doc, &saved.error);
    require(code == VX_OK || code == VX_STORAGE, "%s", saved.error.message);
    if (code == VX_OK && is_small())
        use_document();
    assert_ok(vx_audit_each(saved.store, saved.stored->number, pass_audit, NULL, &saved.error),
              &saved.error);
    vx_buf_free(&addresses);
}

static void address_to_number(struct vx_value *items)
{
    uint32_t number = 0;
    while (VX_ITEMS(&addresses, struct vx_address)[number].offset != items[OFFSET_AT].integer)
        number++;
    set_address(items, (struct vx_address){.offset = number});
}

static enum vx_code copy_record(void *seed, struct vx_address address, unsigned kind)
{
    struct vx_buf space = {0}, plain = {0};
    struct vx_arena arena = {0};
    struct vx_str stream;
    struct vx_value content;
    struct vx_error *error = &saved.error;
    assert_ok(vx_region_read(regions(), address, kind, &space, &stream, error), error);
    assert_ok(vx_inflate_foreign(stream, false, 1 << 20, &plain, error), error);
    if (kind == VX_CHUNK || vx_value_parse(vx_buf_str(&plain), &arena, &content, error) != VX_OK)
        content = (struct vx_value){VX_BIN, (uint32_t)plain.size, .bytes = plain.bytes};
    change_pointers(&content, address_to_number);
    vx_put_array(seed, 2);
    vx_put_uint(seed, kind);
    script_put(seed, VX_MSGPACK, &content);
    vx_buf_append(&addresses, &address, sizeof address);
    vx_arena_free(&arena);
    vx_buf_free(&space);
    vx_buf_free(&plain);
    return VX_OK;
}

/* Frees the commands. `more` is lines of JSON to follow the records. */
static void sow_document(struct vx_buf *commands, const char *more)
{
    struct vx_buf seed = {0};
    struct script script = script_of(vx_buf_str(commands));
    uint64_t room = 0;
    make_document();
    for (struct cue cue; script_next(&script, &cue);)
        apply_values(&saved.document, &cue.value, 1);
    saved_save();
    assert_ok(vx_region_scan(saved.region.text, &room, copy_record, &seed, &saved.error),
              &saved.error);
    vx_buf_free(&addresses);
    script_respell(&seed, VX_MSGPACK, vx_str(more));
    sow(&seed);
    vx_arena_free(&script.arena);
    vx_buf_free(commands);
}

static void make_seeds(void)
{
    struct vx_buf commands = {0};
    print_furniture(&commands);
    sow_document(&commands, "");
    print(&commands, LINE(ADD_LAYER("a")) LINE(ROW("a", -1, 1, 1)));
    sow_document(&commands, "{\"poke\":[-3,1]}\n{\"cut\":-1}");
    for (uint64_t i = 0; i < 5; i++) {
        print_commands(&commands, i, 4);
        sow_document(&commands, "");
    }
}

const struct target target = {run, make_seeds, .takes_scripts = true};
