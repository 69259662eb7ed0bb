#include "slots.h"

#include "flash.h"

static bool load(Slots *slots, int slot, GraphcamModel *model) {
    // It is whole, and this library has all that it needs.
    if (graphcam_model_load(model, flash_slot(slot), SLOT_BYTES) != GRAPHCAM_STATUS_OK) return false;
    // A product checks its signature here, which follows the first graphcam_model_length(model) bytes.

    // It takes the columns that this firmware gives, and has the classes that this firmware knows.
    return graphcam_model_schema_hash(model) == MODEL_SCHEMA_HASH &&
           graphcam_model_workspace_words(model, MODEL_SENSORS, MODEL_ARCS) <= WORKSPACE_WORDS &&
           graphcam_model_self_test(model, slots->workspace, WORKSPACE_WORDS) == GRAPHCAM_STATUS_OK;
}

static bool take_if_newer(Slots *slots, int slot) {
    GraphcamModel model;
    if (!load(slots, slot, &model)) return false;
    if (slots->slot >= 0 && graphcam_model_user_version(&model) <= graphcam_model_user_version(&slots->model)) {
        return false;
    }
    slots->model = model;
    slots->slot = slot;
    return true;
}

static int spare(const Slots *slots) { return slots->slot == 0; }

bool slots_start(Slots *slots) {
    slots->slot = -1;
    take_if_newer(slots, 0);
    take_if_newer(slots, 1);
    return slots->slot >= 0;
}

bool slots_write(Slots *slots, size_t offset, const uint8_t *bytes, size_t count) {
    if (offset % PAGE_BYTES != 0 || offset >= SLOT_BYTES || count > PAGE_BYTES) return false;
    return flash_erase(spare(slots), offset) && flash_program(spare(slots), offset, bytes, count);
}

bool slots_finish(Slots *slots) {
    if (take_if_newer(slots, spare(slots))) return true;
    // One of the same version could otherwise be taken at the next start.
    flash_erase(spare(slots), 0);
    return false;
}
