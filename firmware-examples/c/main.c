// Checks a model, explains one graph, and then answers `graphcam verify --port`.

#include <stdio.h>

#include "board.h"
#include "graphcam.h"
#include "model.h"  // written by `graphcam embed`

enum { MAX_NODES = 64, MAX_ARCS = 160 };

#define WORDS MODEL_SERVER_WORDS(MAX_NODES, MAX_ARCS)
static uint32_t workspace[WORDS];

#define TRY(call)                                        \
    do {                                                 \
        GraphcamStatus status = (call);                  \
        if (status != GRAPHCAM_STATUS_OK) return status; \
    } while (0)

static GraphcamStatus explain(void) {
    GraphcamModel model;
    TRY(graphcam_model_load(&model, model_bytes, sizeof model_bytes));
    printf("self-test: %s\r\n", graphcam_status_text(graphcam_model_self_test(&model, workspace, WORDS)));

    // Acetamide, without its hydrogens.
    enum { NODES = 4, EDGES = 3 };
    const char *atoms[NODES] = {"C", "C", "O", "N"};
    const uint32_t bonds[2 * EDGES] = {0, 1, 1, 2, 1, 3};
    int32_t labels[NODES];
    for (int node = 0; node < NODES; node++) labels[node] = graphcam_label(atoms[node]);

    GraphcamGraph graph;
    uint32_t storage[NODES + 2 * EDGES];
    TRY(graphcam_graph_from_edges(&graph, NODES, bonds, EDGES, false, storage, NODES + 2 * EDGES));
    TRY(graphcam_graph_set_labels(&graph, labels, NODES));

    GraphcamResult result;
    char name[32];
    TRY(graphcam_explain(&model, &graph, workspace, WORDS, &result));
    TRY(graphcam_model_class_name(&model, result.best_class, name, sizeof name));
    printf("class %s\r\n", name);
    for (int node = 0; node < NODES; node++) {
        printf("node %d (%s): %+.3f\r\n", node, atoms[node], result.cam[result.best_class * NODES + node]);
    }
    return GRAPHCAM_STATUS_OK;
}

static void send(void *context, const uint8_t *bytes, size_t count) {
    (void)context;
    board_send(bytes, count);
}

static GraphcamStatus serve(void) {
    static GraphcamServer server;
    TRY(graphcam_server_start(&server, model_bytes, sizeof model_bytes, workspace, WORDS));
    for (;;) TRY(graphcam_server_feed(&server, board_receive(), send, NULL));
}

int main(void) {
    printf("done: %s\r\n", graphcam_status_text(explain()));
    return serve();
}
