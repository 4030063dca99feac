/* Lists the documents that a token may see, and who is in them. */
#include <stdlib.h>

#include "doc/pack.h"
#include "sync/requests.h"

enum {
    MAX_ONLINE = 32
};

/* Where a document's `online` lies in `people`. The name comes first, so it is its own key. */
struct crowd {
    char name[VX_MAX_DOC_NAME_BYTES + 1];
    size_t start, size;
};

struct listing {
    struct vx_task task;
    struct vx_request request;
    struct vx_grant grant;
    struct vx_buf rows, result, reply;
    struct vx_buf crowds, people;
    size_t count; /* Of `rows`. */
};

static void put_people(struct vx_buf *out, const struct vx_roster *roster)
{
    const struct vx_grant *grants[MAX_ONLINE];
    size_t count = 0;
    for (const struct vx_member *member = roster->members; member && count < MAX_ONLINE;
         member = member->hh.next) {
        if (!member->session || vx_roster_hides(member->session))
            continue;
        size_t known = 0;
        while (known < count && strcmp(grants[known]->user, member->session->grant.user) != 0)
            known++;
        if (known == count)
            grants[count++] = &member->session->grant;
    }
    if (count)
        vx_put_array(out, count);
    for (size_t i = 0; i < count; i++) {
        vx_put_map(out, 2);
        vx_put_text(vx_key(out, "user"), grants[i]->user);
        vx_put_text(vx_key(out, "name"), vx_shown_name(grants[i]));
    }
}

/* The rosters belong to the loop, so the worker gets a copy. */
static void note_crowds(struct listing *listing)
{
    for (const struct vx_authority *authority = listing->task.hub->authorities; authority;
         authority = authority->hh.next) {
        struct crowd crowd = {.start = listing->people.size};
        put_people(&listing->people, &authority->roster);
        crowd.size = listing->people.size - crowd.start;
        memcpy(crowd.name, authority->name, sizeof crowd.name);
        if (crowd.size)
            vx_buf_append(&listing->crowds, &crowd, sizeof crowd);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static const struct crowd *find_crowd(const struct listing *listing, const char *name)
{
    size_t count = VX_COUNT(&listing->crowds, struct crowd);
    return count ? bsearch(name, listing->crowds.bytes, count, sizeof(struct crowd), by_name)
                 : NULL;
}

static enum vx_code add_doc(void *context, const char *name, uint64_t revision)
{
    struct listing *listing = context;
    if (vx_check_cover(&listing->grant, name, &listing->task.error) == VX_OK) {
        const struct crowd *crowd = find_crowd(listing, name);
        vx_put_map(&listing->rows, crowd ? 3 : 2);
        vx_put_text(vx_key(&listing->rows, "name"), name);
        vx_put_uint(vx_key(&listing->rows, "revision"), revision);
        if (crowd)
            vx_buf_append(vx_key(&listing->rows, "online"), listing->people.bytes + crowd->start,
                          crowd->size);
        listing->count++;
    }
    return VX_OK;
}

static void put_rows(struct listing *listing, const char *key)
{
    vx_put_array(vx_key(&listing->result, key), listing->count);
    vx_buf_append_str(&listing->result, vx_buf_str(&listing->rows));
    listing->rows.size = listing->count = 0;
}

static enum vx_code list(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    struct vx_store *store = task->hub->store;
    VX_TRY(vx_buf_check(&listing->people, &task->error));
    VX_TRY(vx_buf_check(&listing->crowds, &task->error));
    if (listing->crowds.size)
        qsort(listing->crowds.bytes, VX_COUNT(&listing->crowds, struct crowd), sizeof(struct crowd),
              by_name);
    if (listing->grant.role == VX_ADMIN)
        VX_TRY(store->list(store, true, add_doc, listing, &task->error));
    vx_put_map(&listing->result, listing->count ? 2 : 1);
    if (listing->count)
        put_rows(listing, "deleted");
    VX_TRY(store->list(store, false, add_doc, listing, &task->error));
    put_rows(listing, "docs");
    VX_TRY(vx_buf_check(&listing->rows, &task->error));
    return vx_put_reply(&listing->reply, &listing->request, &listing->result, &task->error);
}

static enum vx_code listed(struct vx_task *task)
{
    struct listing *listing = (struct listing *)task;
    vx_buf_free(&listing->rows);
    vx_buf_free(&listing->result);
    vx_buf_free(&listing->crowds);
    vx_buf_free(&listing->people);
    return vx_conclude_task(task, &listing->request, &listing->reply);
}

enum vx_code vx_serve_list(struct vx_session *session, const struct vx_request *request)
{
    struct listing *listing = NULL;
    VX_TRY(vx_await_worker(session));
    VX_TRY(vx_session_task(session, VX_INPUT, sizeof *listing, list, listed, &listing));
    listing->request = *request;
    listing->grant = session->grant;
    note_crowds(listing);
    return vx_task_start(&listing->task);
}
