/* CRC-32, as zlib has it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint32_t vx_crc(const void *bytes, size_t size);

/* Flips the one bit that changes the CRC of `bytes` by `difference`, if there is such a bit. Other
 * damage can look the same, so a second checksum must confirm it. */
bool vx_crc_correct(void *bytes, size_t size, uint32_t difference);
