// The logic, with the library for the workstation. It gives the chip's bits.

#undef NDEBUG
#include <assert.h>
#include <stdio.h>

#include "gestures.h"

int main() {
    static Gestures gestures;
    Window window;
    Verdict verdict;
    assert(gestures.start() == GRAPHCAM_STATUS_OK);

    read_sensors(window);
    assert(gestures.judge(window, verdict) == GRAPHCAM_STATUS_OK);
    assert(verdict.is_trusted && verdict.gesture == MODEL_CLASS_REST);

    window.values[MODEL_SENSOR_R_WRIST][MODEL_COLUMN_GYRO_MAX] = 32767;
    assert(gestures.judge(window, verdict) == GRAPHCAM_STATUS_OK);
    assert(!verdict.is_trusted && verdict.sensor == MODEL_SENSOR_R_WRIST);

    read_sensors(window);
    for (float &value : window.values[MODEL_SENSOR_HEAD]) value = 0;
    assert(gestures.judge(window, verdict) == GRAPHCAM_STATUS_OK);
    assert(!verdict.is_trusted && verdict.sensor == MODEL_SENSOR_HEAD);
    puts("the tests pass");
}
