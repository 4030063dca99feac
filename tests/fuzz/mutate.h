/* Mutations of a script that leave it well formed, and so get past the decoder. */
#pragma once

#include "doc/buf.h"
#include "support/random.h"

/* Appends a variation of `input`, which may borrow values from `other`; or nothing. */
void mutate_script(struct vx_str input, struct vx_str other, struct random *random,
                   struct vx_buf *out);

/* libFuzzer's own mutation, which knows the constants that the code has compared with. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t limit);
