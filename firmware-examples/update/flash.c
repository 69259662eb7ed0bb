// Flash simulated in RAM. Erasing sets bits, and programming can only clear them.

#include "flash.h"

#include <string.h>

static uint32_t cells[2][SLOT_BYTES / 4];
static long steps_left;

void flash_cut_power_after(long steps) { steps_left = steps; }

const uint8_t *flash_slot(int slot) { return (const uint8_t *)cells[slot]; }

// How many of `count` bytes the next step reaches.
static size_t reach(size_t count) {
    steps_left--;
    return steps_left >= 0 ? count : steps_left == -1 ? count / 2 : 0;
}

bool flash_erase(int slot, size_t offset) {
    memset((uint8_t *)cells[slot] + offset, 0xFF, reach(PAGE_BYTES));
    return steps_left >= 0;
}

bool flash_program(int slot, size_t offset, const uint8_t *bytes, size_t count) {
    for (size_t place = reach(count); place-- > 0;) ((uint8_t *)cells[slot])[offset + place] &= bytes[place];
    return steps_left >= 0;
}
