/* Keeps what undo needs of some submits, and undoes them as the authority does. */
#pragma once

#include "doc/doc.h"

/* Zeroed, it is empty. */
struct history {
    struct vx_buf steps;
};

void history_apply(struct history *history, struct vx_doc **doc, struct vx_str submits);

/* Undoes all steps, each as a change of its own. The history stays as it is. */
void history_undo(const struct history *history, struct vx_doc **doc);

void history_free(struct history *history);
