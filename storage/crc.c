#include "storage/crc.h"

#include <libdeflate.h>

uint32_t vx_crc(const void *bytes, size_t size)
{
    return libdeflate_crc32(0, bytes, size);
}

/* A CRC is linear, so the difference that one wrong bit makes to it tells that bit's place. */
bool vx_crc_correct(void *bytes, size_t size, uint32_t difference)
{
    const uint32_t polynomial = 0xedb88320;
    uint32_t effect = polynomial;
    for (size_t bit = 8 * size; bit-- > 0; effect = effect >> 1 ^ (effect & 1 ? polynomial : 0)) {
        if (effect == difference) {
            ((uint8_t *)bytes)[bit / 8] ^= (uint8_t)(1U << bit % 8);
            return true;
        }
    }
    return false;
}
