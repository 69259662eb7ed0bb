// The application's logic. It knows no hardware, so it can be tested on a workstation.

#ifndef GESTURES_H
#define GESTURES_H

#include "model.h"

struct Window {
    float values[MODEL_SENSORS][MODEL_ATTRIBUTES];
};

struct Verdict {
    // False if a sensor is dead or saturated. The gesture then means nothing.
    bool is_trusted;
    // One of MODEL_CLASS_*.
    size_t gesture;
    // One of MODEL_SENSOR_*: that which speaks most for the gesture, or that which is at fault.
    size_t sensor;
};

class Gestures {
  public:
    // Loads the model, and checks that this chip gives the bits of the machine that trained it.
    GraphcamStatus start();
    GraphcamStatus judge(const Window &window, Verdict &verdict);

  private:
    static constexpr size_t WORDS = MODEL_WORKSPACE_WORDS(MODEL_SENSORS, MODEL_ARCS);
    GraphcamModel model;
    uint32_t workspace[WORDS];
};

// In place of real sensors: the readings of a wearer at rest.
void read_sensors(Window &window);

#endif
