/* Imports and exports, against a document in memory that stands in for the server. */
#pragma once

#include "storage/files.h"
#include "support/document.h"

extern struct porter {
    struct vx_path folder;
    struct document document;
} porter;

/* Each run starts with an empty folder and an empty document. */
void porter_start(void);
void porter_end(void);

void porter_write(const char *name, struct vx_str bytes);

/* Writes the file and imports it, which must succeed or be refused. Its size picks the options. */
void porter_import(const char *name, struct vx_str bytes);

/* Unless the document is too wide to be quick, exports it in the format that the name says. Where
 * that is read too, the file must be taken again. */
void porter_export(const char *name);
