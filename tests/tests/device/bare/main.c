// Firmware without libc or libgcc, for any Cortex-M. Its exit status tells whether all went well.

#include <stdint.h>

#ifdef empty
static int run(void) { return 0; }
#else
#include "model.h"

static __attribute__((noinline)) int run(void) {
    static const float window[] = {0, 1, 0, 2, 1, 0};
    uint32_t workspace[MODEL_WORKSPACE_WORDS(MODEL_SENSORS, MODEL_ARCS)];
    GraphcamModel model;
    GraphcamGraph graph;
    GraphcamResult result;
    return graphcam_model_load(&model, model_bytes, sizeof model_bytes) ||
#ifdef checking
           graphcam_model_self_test(&model, workspace, sizeof workspace / 4) ||
#endif
           model_graph(&graph, window) ||
           graphcam_explain(&model, &graph, workspace, sizeof workspace / 4, &result) ||
           result.best_class != MODEL_CLASS_KICK;
}
#endif

void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    __asm__ volatile("dsb\n isb");
#endif
    uint32_t outcome = run() ? 0x20023 : 0x20026;
    register uint32_t call __asm__("r0") = 0x18, reason __asm__("r1") = outcome;
    __asm__ volatile("bkpt 0xAB" : : "r"(call), "r"(reason));
}
