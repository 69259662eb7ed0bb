// Two slots of NOR flash. On a board, its SDK erases and programs them.

#ifndef FLASH_H
#define FLASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PAGE_BYTES = 1024, SLOT_BYTES = 64 * PAGE_BYTES };

const uint8_t *flash_slot(int slot);

// `offset` is that of a page in the slot. Each returns false if it failed.
bool flash_erase(int slot, size_t offset);
bool flash_program(int slot, size_t offset, const uint8_t *bytes, size_t count);

// Only in the simulation: the power fails half-way through the step after this many, and stays off.
void flash_cut_power_after(long steps);

#endif
