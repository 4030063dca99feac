#include "sync/rules.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include <openssl/sha.h>

#include "doc/pack.h"

void vx_access_id(struct vx_str bytes, char id[VX_ID_BYTES + 1])
{
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    SHA256((const unsigned char *)bytes.bytes, bytes.size, digest);
    for (size_t i = 0; i < VX_ID_BYTES / 2; i++)
        snprintf(id + 2 * i, 3, "%02x", digest[i]);
}

void vx_token_id(struct vx_str token, char id[VX_ID_BYTES + 1])
{
    size_t size = 0;
    for (unsigned dots = 0; size < token.size && dots < 2; size++)
        dots += token.bytes[size] == '.';
    vx_access_id((struct vx_str){token.bytes, size}, id);
}

static struct vx_rule *look_up(struct vx_hub *hub, enum vx_rule_kind kind, const char *name)
{
    struct vx_rule *rule = NULL;
    char key[sizeof rule->key];
    if (!hub->rules)
        return NULL;
    snprintf(key, sizeof key, "%c%s", kind, name);
    HASH_FIND_STR(hub->rules, key, rule);
    return rule;
}

struct vx_rule *vx_rule_find(struct vx_hub *hub, enum vx_rule_kind kind, const char *name)
{
    struct vx_rule *rule = look_up(hub, kind, name);
    return rule && rule->expires_ms > vx_now_ms(hub) ? rule : NULL;
}

enum vx_code vx_rule_get(struct vx_hub *hub, enum vx_rule_kind kind, const char *name,
                         struct vx_rule **rule, struct vx_error *error)
{
    if ((*rule = look_up(hub, kind, name)))
        return VX_OK;
    struct vx_rule *added =
        calloc(1, sizeof *added + (kind == VX_INVITE ? sizeof *added->invite : 0));
    if (!added)
        return vx_out_of_memory(error);
    snprintf(added->key, sizeof added->key, "%c%s", kind, name);
    HASH_ADD_STR(hub->rules, key, added);
    if (!added->hh.tbl) {
        free(added);
        return vx_out_of_memory(error);
    }
    *rule = added;
    return VX_OK;
}

static int compare_ages(const void *a, const void *b)
{
    int64_t first = (*(struct vx_rule *const *)a)->made_ms,
            second = (*(struct vx_rule *const *)b)->made_ms;
    return (first < second) - (first > second);
}

enum vx_code vx_reply_with_rules(struct vx_session *session, const struct vx_request *request,
                                 const char *key, vx_rule_test *test, vx_rule_printer *print)
{
    struct vx_hub *hub = session->hub;
    struct vx_buf found = {0};
    vx_rules_prune(hub, vx_now_ms(hub));
    for (struct vx_rule *rule = hub->rules; rule; rule = rule->hh.next)
        if (test(session, rule))
            vx_buf_append(&found, &rule, sizeof(struct vx_rule *));
    size_t count = VX_COUNT(&found, struct vx_rule *);
    if (count)
        qsort(found.bytes, count, sizeof(struct vx_rule *), compare_ages);
    vx_put_map(&hub->result, 1);
    vx_put_array(vx_key(&hub->result, key), count);
    for (size_t i = 0; i < count; i++)
        print(hub, VX_ITEMS(&found, struct vx_rule *)[i]);
    hub->result.failed |= found.failed;
    vx_buf_free(&found);
    return vx_reply(session, request);
}

void vx_rules_prune(struct vx_hub *hub, int64_t now_ms)
{
    struct vx_rule *rule = NULL, *next = NULL;
    HASH_ITER(hh, hub->rules, rule, next) {
        if (rule->expires_ms <= now_ms) {
            assert((rule == hub->rules) == !rule->hh.prev);
            HASH_DEL(hub->rules, rule);
            free(rule);
        }
    }
}

/* A rule on disk is an array of these fields: the first few, or all for an invite. */
#define FIELD(type, name)                                                                          \
    {                                                                                              \
        type, offsetof(struct vx_rule, name), sizeof((struct vx_rule *)0)->name                    \
    }

static const struct field {
    enum {
        TIME,
        TEXT,
        FLAG,
        ROLE,
    } type;
    size_t offset, size;
} fields[] = {
    FIELD(TIME, made_ms),
    FIELD(TEXT, user),
    FIELD(FLAG, is_lifted),
    FIELD(TEXT, invite[0].doc),
    FIELD(TEXT, invite[0].docs),
    FIELD(ROLE, invite[0].role),
    FIELD(TIME, invite[0].closes_ms),
    FIELD(TIME, invite[0].ends_ms),
    FIELD(FLAG, invite[0].is_revoked),
    FIELD(FLAG, invite[0].shuts_guests_out),
    FIELD(TEXT, invite[0].maker.user),
    FIELD(TEXT, invite[0].maker.id),
    FIELD(TEXT, invite[0].maker.secret_id),
    FIELD(TEXT, invite[0].maker.invite),
    FIELD(TIME, invite[0].maker.issued_ms),
    FIELD(TIME, invite[0].maker.expires_ms),
};

static size_t field_count(const struct vx_rule *rule)
{
    return rule->key[0] == VX_INVITE ? sizeof fields / sizeof *fields : 3;
}

static void put_rule(struct vx_buf *out, const struct vx_rule *rule)
{
    vx_put_array(out, field_count(rule));
    for (const struct field *field = fields; field < fields + field_count(rule); field++) {
        const void *place = (const char *)rule + field->offset;
        if (field->type == TEXT)
            vx_put_text(out, place);
        else if (field->type == TIME)
            vx_put_int(out, *(const int64_t *)place);
        else if (field->type == FLAG)
            vx_put_bool(out, *(const bool *)place);
        else
            vx_put_int(out, *(const enum vx_role *)place);
    }
}

static bool read_field(const struct field *field, const struct vx_value *value, void *place)
{
    if (field->type == TEXT && value->type == VX_STR && value->size < field->size)
        snprintf(place, field->size, "%.*s", (int)value->size, value->bytes);
    else if (field->type == TIME && value->type == VX_INT)
        *(int64_t *)place = value->integer;
    else if (field->type == FLAG && value->type == VX_BOOL)
        *(bool *)place = value->boolean;
    else if (field->type == ROLE && value->type == VX_INT && (uint64_t)value->integer <= VX_ADMIN)
        *(enum vx_role *)place = (enum vx_role)value->integer;
    else
        return false;
    return true;
}

struct loading {
    struct vx_hub *hub;
    struct vx_error *error;
};

static enum vx_code load_rule(void *context, const struct vx_rule_row *row)
{
    const struct loading *loading = context;
    struct vx_rule *rule = NULL;
    struct vx_arena arena = {0};
    struct vx_value value;
    VX_TRY(vx_rule_get(loading->hub, (enum vx_rule_kind)row->key[0], row->key + !!row->key[0],
                       &rule, loading->error));
    rule->expires_ms = row->expires_ms;
    bool is_sound = vx_value_parse(row->value, &arena, &value, loading->error) == VX_OK &&
                    value.type == VX_ARRAY && value.size == field_count(rule);
    for (size_t i = 0; is_sound && i < value.size; i++)
        is_sound = read_field(&fields[i], &value.items[i], (char *)rule + fields[i].offset);
    vx_arena_free(&arena);
    return is_sound ? VX_OK
                    : vx_fail(loading->error, VX_STORAGE, "an invite or a revocation is damaged");
}

enum vx_code vx_hub_load_rules(struct vx_hub *hub, struct vx_error *error)
{
    return hub->store->read_rules(hub->store, load_rule, &(struct loading){hub, error}, error);
}

struct writing {
    struct vx_task task;
    struct vx_request request;
    char key[1 + VX_MAX_NAME_BYTES + 1];
    int64_t expires_ms, now_ms;
    struct vx_buf value, result, reply;
};

static enum vx_code write_rule(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    struct vx_store *store = task->hub->store;
    struct vx_rule_row row = {writing->key, vx_buf_str(&writing->value), writing->expires_ms};
    if (vx_buf_check(&writing->value, &task->error) == VX_OK &&
        store->put_rule(store, &row, writing->now_ms, &task->error) == VX_OK)
        return vx_put_reply(&writing->reply, &writing->request, &writing->result, &task->error);
    struct vx_error cause = task->error;
    return vx_fail(&task->error, cause.code, "this holds only until the server restarts: %s",
                   cause.message);
}

static enum vx_code wrote_rule(struct vx_task *task)
{
    struct writing *writing = (struct writing *)task;
    vx_buf_free(&writing->value);
    vx_buf_free(&writing->result);
    enum vx_code code = vx_conclude_task(task, &writing->request, &writing->reply);
    vx_session_check_grant(task->session);
    return code;
}

enum vx_code vx_rule_commit(struct vx_session *session, const struct vx_request *request,
                            const struct vx_rule *rule)
{
    struct vx_hub *hub = session->hub;
    struct writing *writing = NULL;
    struct vx_buf result = hub->result;
    hub->result = (struct vx_buf){0};
    vx_enforce_rules(hub, session);
    if (vx_session_task(session, VX_INPUT, sizeof *writing, write_rule, wrote_rule, &writing) !=
        VX_OK) {
        vx_buf_free(&result);
        return VX_BUSY;
    }
    writing->request = *request;
    writing->result = result;
    writing->expires_ms = rule->expires_ms;
    writing->now_ms = vx_now_ms(hub);
    memcpy(writing->key, rule->key, sizeof writing->key);
    put_rule(&writing->value, rule);
    return vx_task_start_in_line(&writing->task);
}
