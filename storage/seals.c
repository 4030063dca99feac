#include "storage/seals.h"

#include <string.h>

#include <xxhash.h>

#include "doc/bytes.h"
#include "storage/crc.h"

enum {
    PAGE_BYTES = 4096,
    SEAL_BYTES = 8,
    CONTENT_BYTES = PAGE_BYTES - SEAL_BYTES,
    HEADER_BYTES = 100,
    VERSION_OFFSET = 60,
};

static uint64_t seal_of(const uint8_t *page, uint32_t number)
{
    return XXH3_64bits_withSeed(page, CONTENT_BYTES, number) << 32 | vx_crc(page, CONTENT_BYTES);
}

static uint64_t seal_on(const uint8_t *page)
{
    return (uint64_t)vx_read_le(page + CONTENT_BYTES + 4, 4) << 32 |
           vx_read_le(page + CONTENT_BYTES, 4);
}

static bool correct(uint8_t *page, uint32_t number, uint64_t seal, uint64_t difference)
{
    bool is_in_seal = (difference & (difference - 1)) == 0;
    return is_in_seal || (vx_crc_correct(page, CONTENT_BYTES, (uint32_t)difference) &&
                          seal_of(page, number) == seal);
}

/* The opening refuses such a file by its version, which says more than a failed checksum. */
static bool is_of_another_format(const uint8_t *first_page)
{
    static const uint8_t version[4] = {0, 0, 0, VX_INDEX_VERSION};
    return memcmp(first_page + VERSION_OFFSET, version, sizeof version) != 0;
}

static bool unseal(struct vx_seals *seals, uint8_t *page, uint32_t number)
{
    uint64_t seal = seal_on(page), difference = seal ^ seal_of(page, number);
    memset(page + CONTENT_BYTES, 0, SEAL_BYTES);
    if (!difference || !seal)
        return true;
    if (!correct(page, number, seal, difference))
        return number == 1 && is_of_another_format(page);
    seals->corrected = number;
    return true;
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset)
{
    struct vx_seals *seals = (struct vx_seals *)file->pMethods;
    size_t start = (size_t)(offset % PAGE_BYTES);
    /* SQLite peeks at the header without a lock, and takes it as a hint. */
    if (offset + size <= HEADER_BYTES || start + (size_t)size > PAGE_BYTES)
        return seals->real->xRead(file, bytes, size, offset);
    uint8_t page[PAGE_BYTES];
    uint32_t number = (uint32_t)(offset / PAGE_BYTES) + 1;
    int status = seals->real->xRead(file, page, PAGE_BYTES, offset - (sqlite3_int64)start);
    if (status != SQLITE_OK && status != SQLITE_IOERR_SHORT_READ)
        return status;
    /* A short read is filled up with zeros, which is right only for a page beyond the end. */
    bool is_sound = status == SQLITE_OK ? unseal(seals, page, number)
                                        : !page[0] && memcmp(page, page + 1, PAGE_BYTES - 1) == 0;
    memcpy(bytes, page + start, (size_t)size);
    if (!is_sound)
        seals->refused = number;
    return is_sound ? status : SQLITE_IOERR_DATA;
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    const struct vx_seals *seals = (const struct vx_seals *)file->pMethods;
    uint8_t page[PAGE_BYTES];
    if (size != PAGE_BYTES)
        return seals->real->xWrite(file, bytes, size, offset);
    memcpy(page, bytes, CONTENT_BYTES);
    vx_write_le(page + CONTENT_BYTES, seal_of(page, (uint32_t)(offset / PAGE_BYTES) + 1),
                SEAL_BYTES);
    return seals->real->xWrite(file, page, size, offset);
}

void vx_seals_attach(struct vx_seals *seals, sqlite3 *sqlite)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(sqlite, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (!file || !file->pMethods) /* A temporary database. */
        return;
    *seals = (struct vx_seals){*file->pMethods, .real = file->pMethods};
    seals->methods.xRead = read_file;
    seals->methods.xWrite = write_file;
    file->pMethods = &seals->methods;
    /* These two matter only to a new file. */
    sqlite3_exec(sqlite, "PRAGMA page_size = 4096", NULL, NULL, NULL);
    sqlite3_file_control(sqlite, "main", SQLITE_FCNTL_RESERVE_BYTES, &(int){SEAL_BYTES});
}
