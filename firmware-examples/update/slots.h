// A model in one of two slots of flash. An update goes to the other, so the running one is never touched.
//
// Nothing records which slot is in use: at each start, it is the one with the newest sound model. A
// model ends in its checksum, so one that was written in part is not sound.

#ifndef SLOTS_H
#define SLOTS_H

#include "model.h"

enum { WORKSPACE_WORDS = MODEL_WORKSPACE_WORDS(MODEL_SENSORS, MODEL_ARCS) };

typedef struct {
    GraphcamModel model;
    // The model's, or -1 if neither slot has one.
    int slot;
    uint32_t workspace[WORKSPACE_WORDS];
} Slots;

// Loads the newest sound model, if there is any.
bool slots_start(Slots *slots);

// Writes one page of an update, as it arrives. Only the last may be short.
bool slots_write(Slots *slots, size_t offset, const uint8_t *bytes, size_t count);

// Changes to the update if it is sound and newer, and otherwise keeps the running model.
bool slots_finish(Slots *slots);

#endif
