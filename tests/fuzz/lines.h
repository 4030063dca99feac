/* Lines of JSON for seeds. */
#pragma once

#include "doc/buf.h"

#define LINE(text) text "\n"
#define DO(what) "{'do':'" what "'}"

/* Appends commands, one a line, that give a document three layers, and then `count` random ones. */
void print_commands(struct vx_buf *out, uint64_t seed, unsigned count);

/* Appends those that give it what random ones seldom or never do. */
void print_furniture(struct vx_buf *out);

/* Sows the lines as JSON and as MessagePack, and frees them. */
void sow_in_both_spellings(struct vx_buf *lines);

/* The same for each of `count` texts, with ' for ". */
void sow_texts(const char *const *texts, size_t count);
