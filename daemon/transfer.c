#include "daemon/transfer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <utlist.h>

#include "daemon/connection.h"
#include "daemon/converter.h"
#include "daemon/log.h"
#include "daemon/transfer_query.h"

enum {
    MAX_TRANSFERS = 8,
    MAX_FOR_A_USER = 4,
    PIECE_BYTES = 1 << 20,
};

struct vx_transfer {
    struct vx_job job;
    struct vx_transfer *prev, *next;
    struct vx_transfers *owner;
    struct vx_connection *connection; /* NULL once it has ended. */
    atomic_bool cancelled;
    struct vx_transfer_query query;
    struct vx_str user, token;
    struct vx_path folder, path;
    struct vx_buf received;
    bool is_import, has_body, is_busy, wants_piece;

    /* These are the job's while it `is_busy`. */
    int file;
    struct vx_buf piece, printed;
    uint64_t offset, total;
    bool has_run;
    enum vx_code code;
    struct vx_error error;
};

enum vx_code vx_transfers_start(struct vx_transfers *transfers, uv_loop_t *loop, const char *data,
                                const char *url, struct vx_error *error)
{
    transfers->folder = vx_path(data, "transfers");
    transfers->url = url;
    VX_TRY(vx_remove_folder(transfers->folder.text, error));
    /* Each transfer has one job at a time, so none waits for another. */
    return vx_workers_start(&transfers->workers, loop, MAX_TRANSFERS, error);
}

static enum vx_code store(struct vx_transfer *transfer)
{
    if (transfer->file < 0) {
        VX_TRY(vx_make_folder(transfer->folder.text, &transfer->error));
        transfer->file =
            open(transfer->path.text, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (transfer->file < 0)
            return vx_file_error(&transfer->error, "create", transfer->query.file);
    }
    VX_TRY(vx_write_at(transfer->file, transfer->query.file, vx_buf_str(&transfer->piece),
                       transfer->offset, &transfer->error));
    transfer->offset += transfer->piece.size;
    transfer->piece.size = 0;
    return VX_OK;
}

static enum vx_code load(struct vx_transfer *transfer)
{
    size_t size = MIN(transfer->total - transfer->offset, PIECE_BYTES);
    transfer->piece.size = 0;
    if (!vx_buf_reserve(&transfer->piece, LWS_PRE + size))
        return vx_out_of_memory(&transfer->error);
    transfer->piece.size = LWS_PRE + size;
    return vx_read_at(transfer->file, transfer->query.file, transfer->piece.bytes + LWS_PRE, size,
                      transfer->offset, &transfer->error);
}

static enum vx_code convert(struct vx_transfer *transfer)
{
    struct stat status;
    transfer->has_run = true;
    VX_TRY(store(transfer));
    VX_TRY(vx_convert(&(struct vx_conversion){transfer->folder.text, transfer->query.arguments,
                                              transfer->owner->url, transfer->token.bytes,
                                              &transfer->cancelled},
                      &transfer->printed, &transfer->error));
    if (transfer->is_import)
        return VX_OK;
    /* The program has put a new file in its place. */
    close(transfer->file);
    transfer->file = open(transfer->path.text, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (transfer->file < 0 || fstat(transfer->file, &status) != 0)
        return vx_file_error(&transfer->error, "read", transfer->query.file);
    transfer->total = (uint64_t)status.st_size;
    return load(transfer);
}

static void run_store(struct vx_job *job)
{
    ((struct vx_transfer *)job)->code = store((struct vx_transfer *)job);
}

static void run_convert(struct vx_job *job)
{
    ((struct vx_transfer *)job)->code = convert((struct vx_transfer *)job);
}

static void run_load(struct vx_job *job)
{
    ((struct vx_transfer *)job)->code = load((struct vx_transfer *)job);
}

static void run_cleanup(struct vx_job *job)
{
    struct vx_transfer *transfer = (struct vx_transfer *)job;
    if (transfer->file >= 0)
        close(transfer->file);
    /* What this fails to remove goes at the next start. */
    vx_remove_folder(transfer->folder.text, &transfer->error);
}

static void discard(struct vx_transfer *transfer)
{
    vx_buf_free(&transfer->received);
    vx_buf_free(&transfer->piece);
    vx_buf_free(&transfer->printed);
    vx_arena_free(&transfer->query.arena);
    free(transfer);
}

static void after_job(struct vx_job *job);

static void go_on(struct vx_transfer *transfer)
{
    if (transfer->is_busy || (transfer->connection && transfer->code != VX_OK))
        return;
    if (!transfer->connection) {
        transfer->job.run = run_cleanup;
    } else if (!transfer->has_run &&
               (transfer->has_body || transfer->received.size >= PIECE_BYTES)) {
        struct vx_buf emptied = transfer->piece;
        transfer->piece = transfer->received;
        transfer->received = emptied;
        transfer->job.run = transfer->has_body ? run_convert : run_store;
    } else if (transfer->wants_piece) {
        transfer->wants_piece = false;
        transfer->job.run = run_load;
    } else {
        return;
    }
    transfer->job.done = after_job;
    transfer->is_busy = true;
    vx_workers_add(&transfer->owner->workers, &transfer->job);
}

/* The server's paths are for its log. The caller gets the cause, which comes last. */
static void hide_paths(struct vx_error *error)
{
    if (error->code != VX_STORAGE)
        return;
    vx_log(VX_LOG_ERROR, "trouble", VX_LOG_FAILURE(error));
    struct vx_error whole = *error;
    const char *cause = strrchr(whole.message, ':');
    vx_error_set(error, VX_STORAGE, "the server has trouble with its files%s",
                 cause && !strchr(cause, '/') ? cause : "; its log has more");
}

static void after_job(struct vx_job *job)
{
    struct vx_transfer *transfer = (struct vx_transfer *)job;
    if (job->run == run_cleanup) {
        DL_DELETE(transfer->owner->all, transfer);
        discard(transfer);
        return;
    }
    transfer->is_busy = false;
    if (transfer->connection && transfer->code != VX_OK) {
        hide_paths(&transfer->error);
        vx_session_end(transfer->connection->session, &transfer->error);
    }
    if (transfer->connection)
        vx_connection_wake(transfer->connection);
    go_on(transfer);
}

static enum vx_code check_room(const struct vx_transfers *transfers, struct vx_str user,
                               struct vx_error *error)
{
    unsigned all = 0, own = 0;
    for (const struct vx_transfer *other = transfers->all; other; other = other->next) {
        all++;
        own += vx_str_equal(other->user, user);
    }
    if (all < MAX_TRANSFERS && own < MAX_FOR_A_USER)
        return VX_OK;
    return vx_fail(error, VX_BUSY,
                   "at most %d imports and exports run at once, and %d for one user", MAX_TRANSFERS,
                   MAX_FOR_A_USER);
}

static enum vx_code prepare(struct vx_transfer *transfer, struct vx_str document, const char *user,
                            struct vx_str token)
{
    static uint64_t begun;
    struct vx_arena *arena = &transfer->query.arena;
    const char *name = vx_arena_copy(arena, document).bytes;
    transfer->user = vx_arena_copy(arena, vx_str(user));
    transfer->token = vx_arena_copy(arena, token);
    if (!name || !transfer->user.bytes || !transfer->token.bytes)
        return vx_out_of_memory(&transfer->error);
    VX_TRY(vx_transfer_query_read(&transfer->query, transfer->connection->wsi, transfer->is_import,
                                  name, &transfer->error));
    transfer->folder = vx_path(transfer->owner->folder.text, "%" PRIu64, begun++);
    transfer->path = vx_path(transfer->folder.text, "%s", transfer->query.file);
    return check_room(transfer->owner, transfer->user, &transfer->error);
}

void vx_transfer_begin(struct vx_connection *connection, bool is_import, struct vx_str document,
                       struct vx_str token)
{
    const struct vx_grant *grant =
        vx_session_permit(connection->session, token, is_import ? VX_EDITOR : VX_VIEWER,
                          is_import ? "import" : "export");
    if (!grant)
        return;
    struct vx_transfer *transfer = malloc(sizeof *transfer);
    if (!transfer) {
        vx_session_end(connection->session, &(struct vx_error){VX_BUSY, false, "out of memory"});
        return;
    }
    *transfer = (struct vx_transfer){
        .owner = &connection->owner->transfers, connection, .is_import = is_import, .file = -1};
    if (prepare(transfer, document, vx_sharer_of(grant), token) == VX_OK) {
        DL_APPEND(transfer->owner->all, transfer);
        connection->transfer = transfer;
    } else {
        vx_session_end(connection->session, &transfer->error);
        discard(transfer);
    }
}

void vx_transfer_receive(struct vx_transfer *transfer, struct vx_str piece, bool is_last)
{
    struct vx_error error;
    if (transfer->is_import && !is_last)
        vx_buf_append_str(&transfer->received, piece);
    if (vx_buf_check(&transfer->received, &error) != VX_OK) {
        vx_session_end(transfer->connection->session, &error);
        return;
    }
    transfer->has_body = is_last;
    go_on(transfer);
    if (!vx_transfer_wants_input(transfer))
        vx_connection_wake(transfer->connection);
}

bool vx_transfer_wants_input(const struct vx_transfer *transfer)
{
    return transfer->has_body || transfer->received.size < PIECE_BYTES;
}

struct vx_transfer_output vx_transfer_output(const struct vx_transfer *transfer)
{
    if (transfer->is_busy || !transfer->has_run || transfer->code != VX_OK)
        return (struct vx_transfer_output){0};
    if (transfer->is_import)
        return (struct vx_transfer_output){.summary = transfer->printed.bytes};
    return (struct vx_transfer_output){
        NULL,
        transfer->query.file,
        transfer->query.type,
        transfer->offset,
        transfer->total,
        {transfer->piece.bytes + LWS_PRE, transfer->piece.size - LWS_PRE}};
}

void vx_transfer_advance(struct vx_transfer *transfer)
{
    transfer->offset += transfer->piece.size - LWS_PRE;
    transfer->wants_piece = true;
    go_on(transfer);
}

void vx_transfer_end(struct vx_transfer *transfer)
{
    if (!transfer)
        return;
    transfer->connection = NULL;
    transfer->cancelled = true;
    go_on(transfer);
}

unsigned vx_transfers_count(const struct vx_transfers *transfers)
{
    unsigned count = 0;
    for (const struct vx_transfer *each = transfers->all; each; each = each->next)
        count++;
    return count;
}

bool vx_transfers_use(const struct vx_transfers *transfers, struct vx_str token)
{
    for (const struct vx_transfer *each = transfers->all; each; each = each->next)
        if (each->is_busy && each->job.run == run_convert && each->token.size == token.size &&
            CRYPTO_memcmp(each->token.bytes, token.bytes, token.size) == 0)
            return true;
    return false;
}
