// Tries what can go wrong in an update, and checks after each which model the device starts with.

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "flash.h"
#include "slots.h"

// Written by `graphcam embed --format c`, in place of what would come over the air.
#include "misfit.h"
#include "second.h"
#include "third.h"

static Slots slots;
static int failures;

// Sends `file`, with a bit changed in the page at `damaged` if there is such a one.
static bool update(const uint8_t *file, size_t length, size_t damaged) {
    for (size_t offset = 0; offset < length; offset += PAGE_BYTES) {
        uint8_t page[PAGE_BYTES];
        size_t count = length - offset < PAGE_BYTES ? length - offset : PAGE_BYTES;
        memcpy(page, file + offset, count);
        page[count / 2] ^= offset == damaged;
        if (!slots_write(&slots, offset, page, count)) return false;
    }
    return slots_finish(&slots);
}

// The same model must run now, and after a restart.
static void expect(unsigned long version) {
    failures += graphcam_model_user_version(&slots.model) != version;
    flash_cut_power_after(LONG_MAX);
    memset(&slots, 0, sizeof slots);
    failures += !slots_start(&slots) || graphcam_model_user_version(&slots.model) != version;
}

static void try_update(const uint8_t *file, size_t length, unsigned long from, unsigned long to) {
    long steps = 0;
    size_t pages = 0;
    for (; steps < 2 * (long)((length + PAGE_BYTES - 1) / PAGE_BYTES); steps++) {
        flash_cut_power_after(steps);
        failures += update(file, length, SIZE_MAX);
        expect(from);
    }
    for (; pages * PAGE_BYTES < length; pages++) {
        failures += update(file, length, pages * PAGE_BYTES);
        expect(from);
    }
    failures += !update(file, length, SIZE_MAX);
    expect(to);
    printf("version %lu to %lu, after %ld power cuts and %d damaged files\r\n", from, to, steps, (int)pages);
}

int main(void) {
    flash_cut_power_after(LONG_MAX);
    failures += slots_start(&slots) || !update(model_bytes, sizeof model_bytes, SIZE_MAX);
    // The second update goes over the first model, and the first into a slot that never had one.
    try_update(second_bytes, sizeof second_bytes, MODEL_USER_VERSION, SECOND_USER_VERSION);
    try_update(third_bytes, sizeof third_bytes, SECOND_USER_VERSION, THIRD_USER_VERSION);

    failures += update(misfit_bytes, sizeof misfit_bytes, SIZE_MAX);
    expect(THIRD_USER_VERSION);
    failures += update(second_bytes, sizeof second_bytes, SIZE_MAX);
    expect(THIRD_USER_VERSION);
    printf("a model of other columns, and an older one, were sent too\r\n%d failures\r\n", failures);
    return failures != 0;
}
