#include "sync/epochs.h"

#include <inttypes.h>
#include <stdio.h>

#include "sync/limits.h"

static const struct vx_epoch *current(const struct vx_authority *authority)
{
    return &VX_ITEMS(&authority->epochs,
                     struct vx_epoch)[VX_COUNT(&authority->epochs, struct vx_epoch) - 1];
}

static void spell(const struct vx_epoch *epoch, char text[VX_EPOCH_TEXT_BYTES])
{
    snprintf(text, VX_EPOCH_TEXT_BYTES, "%016" PRIx64, epoch->id);
}

void vx_epoch_write(struct vx_authority *authority)
{
    if (!authority->epoch_written)
        vx_journal_add(authority,
                       (struct vx_write){.kind = VX_WRITE_EPOCH, .epoch = *current(authority)});
    authority->epoch_written = true;
}

void vx_epoch_text(const struct vx_authority *authority, char text[VX_EPOCH_TEXT_BYTES])
{
    spell(current(authority), text);
}

bool vx_can_resume(const struct vx_authority *authority, struct vx_str epoch, uint64_t revision)
{
    const struct vx_epoch *epochs = VX_ITEMS(&authority->epochs, struct vx_epoch);
    uint64_t end = authority->durable_revision;
    for (size_t i = VX_COUNT(&authority->epochs, struct vx_epoch); i-- > 0; end = epochs[i].start) {
        char text[VX_EPOCH_TEXT_BYTES];
        spell(&epochs[i], text);
        if (vx_str_is(epoch, text))
            return revision <= end && revision >= authority->floor &&
                   authority->revision - revision <= VX_MAX_RESUME_REVISIONS;
    }
    return false;
}
