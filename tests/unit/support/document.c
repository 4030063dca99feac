#include "support/document.h"

#include <sys/param.h>

#include "doc/digest.h"
#include "doc/pack.h"
#include "storage/compression.h"
#include "support/check.h"

struct document document_new(void)
{
    static struct vx_source in_memory = {.deflate = vx_deflate, .inflate = vx_inflate_foreign};
    return (struct document){.doc = vx_doc_new(), .source = &in_memory, .budget_ns = VX_UNLIMITED};
}

struct document document_copy(const struct document *original)
{
    return (struct document){
        .doc = vx_doc_retain(original->doc), .source = original->source, .budget_ns = VX_UNLIMITED};
}

void document_free(struct document *document)
{
    vx_doc_release(document->doc);
    vx_change_free(&document->change);
    vx_buf_free(&document->result);
    vx_arena_free(&document->arena);
    *document = (struct document){0};
}

struct vx_work work_on(struct document *document)
{
    return (struct vx_work){
        .source = document->source, .budget_ns = document->budget_ns, .error = &document->error};
}

enum vx_code apply_values(struct document *document, const struct vx_value *commands, size_t count)
{
    struct vx_work work = work_on(document);
    vx_change_reset(&document->change);
    struct vx_edit_limits limits = vx_highest_edit_limits;
    struct vx_writer admin = {.limits = &limits, .is_admin = true};
    limits.chunks = MIN(limits.chunks, 1 << 21);
    return vx_apply_as(&admin, &document->doc, commands, count, &document->change, &work);
}

/* Parses the text between two brackets. Its arguments may point into the last answer. */
static struct vx_value parse_within(struct document *document, const char *brackets,
                                    const char *format, va_list arguments)
{
    struct vx_buf text = {0};
    vx_buf_append(&text, brackets, 1);
    vprint(&text, format, arguments);
    vx_buf_append(&text, brackets + 1, 1);
    vx_arena_reset(&document->arena);
    struct vx_value value = parse_json(&document->arena, vx_buf_str(&text));
    vx_buf_free(&text);
    return value;
}

enum vx_code try_submit(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct vx_value commands = parse_within(document, "[]", format, arguments);
    va_end(arguments);
    return apply_values(document, commands.items, commands.size);
}

static enum vx_code parse_result(struct document *document)
{
    return vx_value_parse(vx_buf_str(&document->result), &document->arena, &document->answer,
                          &document->error);
}

const struct vx_value *as_applied(struct document *document)
{
    vx_buf_reset(&document->result);
    vx_put_array(&document->result, document->change.command_count);
    vx_buf_append_str(&document->result, vx_buf_str(&document->change.commands));
    assert_ok(parse_result(document), &document->error);
    return &document->answer;
}

enum vx_code try_ask(struct document *document, vx_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct vx_value params = parse_within(document, "{}", format, arguments);
    va_end(arguments);
    struct vx_work work = work_on(document);
    vx_buf_reset(&document->result);
    VX_TRY(reader(&(struct vx_query){.doc = document->doc,
                                     .name = "test",
                                     .params = &params,
                                     .out = &document->result,
                                     .work = &work}));
    return parse_result(document);
}

uint64_t digest_of(struct document *document)
{
    struct vx_work work = work_on(document);
    work.budget_ns = VX_UNLIMITED;
    uint64_t digest = 0;
    assert_ok(vx_digest(document->doc, NULL, &work, &digest), &document->error);
    return digest;
}

uint64_t digest_in(const struct vx_doc *doc, const struct vx_area *area)
{
    struct vx_error error;
    struct vx_work work = vx_blocking_work(NULL, &error);
    uint64_t digest = 0;
    assert_ok(vx_digest(doc, area, &work, &digest), &error);
    return digest;
}
