/* NBT from values, so that a script can spell it, and is mutated tag by tag.
 *
 * A map is a compound, an array a list, an integer an int or a long, and true a byte. Besides,
 * {$: TYPE, of: [number, ...], n?} is a tag of that type: a number, or an array in which the
 * numbers repeat until it has `n`.
 */
#pragma once

#include "doc/buf.h"
#include "doc/value.h"

#define SHORT(number) "{'$':2,'of':[" #number "]}"
#define BYTE_ARRAY(count, numbers) "{'$':7,'n':" #count ",'of':[" numbers "]}"
#define INT_ARRAY(numbers) "{'$':11,'of':[" numbers "]}"
#define LONG_ARRAY(count, numbers) "{'$':12,'n':" #count ",'of':[" numbers "]}"

/* Appends a file's root tag. Bytes are appended as they are. */
void put_tags(struct vx_buf *out, const struct vx_value *value);
