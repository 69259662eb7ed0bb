// An application with floats, libm and memcpy of its own, which runs a model's self-test.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "graphcam.h"
#include "model.h"

static uint32_t bits(float x) {
    uint32_t word;
    memcpy(&word, &x, sizeof word);
    return word;
}

#ifdef FLUSH
float __real___aeabi_fadd(float a, float b);

float __wrap___aeabi_fadd(float a, float b) {
    float sum = __real___aeabi_fadd(a, b);
    return bits(sum) << 1 >> 24 ? sum : 0;
}
#endif

int main(void) {
    static volatile float least = 1e-45f;
    static uint32_t workspace[256];
    GraphcamModel model;
    graphcam_model_load(&model, model_bytes, sizeof model_bytes);
    printf("own floats %s subnormals; self-test: %s\n", bits(least + least) ? "keep" : "flush",
           graphcam_status_text(graphcam_model_self_test(&model, workspace, 256)));
    return sinf(least) > 1;
}
