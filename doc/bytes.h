/* Little-endian numbers in byte strings. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Writes the low `size` bytes of `number`, and gives the place behind them. */
static inline uint8_t *vx_write_le(uint8_t *at, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)(number >> 8 * i);
    return at + size;
}

static inline uint32_t vx_read_le(const void *at, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint32_t)((const uint8_t *)at)[i] << 8 * i;
    return number;
}
