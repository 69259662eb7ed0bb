// Two tasks share one model, without a lock: a loaded model is only read. Each has its own workspace.
// The urgent task interrupts the other in the midst of its runs, and both check every bit.

#include <stdio.h>
#include <string.h>

#include "FreeRTOS.h"
#include "model.h"
#include "task.h"

enum {
    WORDS = MODEL_WORKSPACE_WORDS(MODEL_SENSORS, MODEL_ARCS),
    SHARES = MODEL_CLASSES * MODEL_SENSORS,
    // The 4 KB that `graphcam inspect` allows for the stack.
    STACK_WORDS = 1024,
    ROUNDS = 20
};

typedef struct {
    float window[MODEL_SENSORS * MODEL_ATTRIBUTES], expected[SHARES];
    uint32_t workspace[WORDS];
    volatile bool is_explaining;
    StaticTask_t task;
    StackType_t stack[STACK_WORDS];
} Worker;

static GraphcamModel model;
static Worker steady, urgent;

static const float *explain(Worker *worker) {
    GraphcamGraph graph;
    GraphcamResult result;
    configASSERT(model_graph(&graph, worker->window) == GRAPHCAM_STATUS_OK);
    worker->is_explaining = true;
    configASSERT(graphcam_explain(&model, &graph, worker->workspace, WORDS, &result) == GRAPHCAM_STATUS_OK);
    worker->is_explaining = false;
    return result.cam;
}

static void check(Worker *worker) {
    configASSERT(memcmp(explain(worker), worker->expected, sizeof worker->expected) == 0);
    configASSERT(uxTaskGetStackHighWaterMark(NULL) > 0);
}

static void run_steadily(void *worker) {
    for (;;) check(worker);
}

static void run_urgently(void *worker) {
    for (int interrupted = 0; interrupted < ROUNDS;) {
        vTaskDelay(pdMS_TO_TICKS(3));
        interrupted += steady.is_explaining;
        check(worker);
    }
    printf("%d runs were interrupted by another, and no bit changed\r\n", ROUNDS);
    board_exit(0);
}

static void start(Worker *worker, TaskFunction_t run, UBaseType_t priority) {
    for (size_t place = 0; place < MODEL_SENSORS * MODEL_ATTRIBUTES; place++) {
        worker->window[place] = (float)(place * priority % 13) / 13;
    }
    memcpy(worker->expected, explain(worker), sizeof worker->expected);
    xTaskCreateStatic(run, "worker", STACK_WORDS, worker, priority, worker->stack, &worker->task);
}

int main(void) {
    configASSERT(graphcam_model_load(&model, model_bytes, sizeof model_bytes) == GRAPHCAM_STATUS_OK);
    start(&steady, run_steadily, 1);
    start(&urgent, run_urgently, 2);
    vTaskStartScheduler();
    return 1;
}
