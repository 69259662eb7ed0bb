// Runs the models of tiny_edges.rs through graphcam.h, and prints the checks that fail.

#include <stdio.h>
#include <string.h>

#include "graphcam.h"
#include "model.h"

#define CHECK(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))
#define SAME(found, expected) (memcmp(found, expected, sizeof expected) == 0)

enum { WORDS = MODEL_WORKSPACE_WORDS(3, 4) };

static GraphcamModel model;
static GraphcamGraph graph;
static GraphcamResult result, node;
static uint32_t workspace[WORDS];
static int32_t atoms[3];

static GraphcamStatus explain(void) {
    CHECK(graphcam_graph_set_labels(&graph, atoms, 3) == 0);
    return graphcam_explain(&model, &graph, workspace, WORDS, &result);
}

static void check_result(void) {
    static const float cam[] = {14, 2.5f, 2}, logits[] = {7, -1, 1.25f, 4.75f, 1, 5};
    float probabilities[2];
    CHECK(explain() == 0);
    if (graphcam_model_task(&model) == GRAPHCAM_TASK_REGRESS) {
        CHECK(result.logits[0] == 17 && result.offsets[0] == -1.5f && SAME(result.cam, cam));
        CHECK(!result.exact && !result.node_level);
        CHECK(graphcam_probabilities(&result, probabilities, 1) == 2);
        CHECK(graphcam_result_of_node(&result, 0, &node) == 2);
    } else {
        CHECK(result.node_level && !result.cam && !result.offsets && SAME(result.logits, logits));
        CHECK(graphcam_result_of_node(&result, 3, &node) == 2);
        CHECK(graphcam_result_of_node(&result, 1, &node) == 0);
        CHECK(node.best_class == 1 && node.logits[1] == 4.75f);
        CHECK(graphcam_probabilities(&node, probabilities, 2) == 0);
        CHECK(probabilities[1] > 0.970687f && probabilities[1] < 0.970689f);
    }
}

static void from_edges(void) {
    static const uint32_t edges[] = {0, 1, 2, 0};
    int32_t bonds[] = {graphcam_label("double"), graphcam_label("single")};
    GraphcamEdgeData data = {bonds, (float[]){0.25f, 0}, 1, (float[]){0.5f, 1}};
    uint32_t storage[3 + 4 * 4];
    CHECK(graphcam_graph_from_edge_list(&graph, 3, edges, 2, false, &data, storage, 18) == 12);
    CHECK(graphcam_graph_from_edge_list(&graph, 2, edges, 2, false, &data, storage, 19) == 13);
    CHECK(graphcam_graph_from_edge_list(&graph, 3, edges, 2, false, &data, storage, 19) == 0);
    check_result();

    bonds[1] = graphcam_label("triple");
    CHECK(graphcam_graph_from_edge_list(&graph, 3, edges, 2, false, &data, storage, 19) == 0);
    CHECK(explain() == 28);
    CHECK(graphcam_graph_from_edge_list(&graph, 3, edges, 2, false, NULL, storage, 19) == 0);
    CHECK(explain() == 25);
}

static void from_lists(void) {
    static const uint32_t offsets[] = {0, 2, 3, 4}, neighbours[] = {1, 2, 0, 0};
    int32_t one = graphcam_label("single"), two = graphcam_label("double");
    int32_t bonds[] = {two, one, two, one};
    float attributes[] = {0.25f, 0, 0.25f, 0}, weights[] = {0.5f, 1, 0.5f, 1};
    CHECK(graphcam_graph_from_csr(&graph, 3, offsets, neighbours, 4) == 0);
    CHECK(graphcam_graph_set_arc_data(&graph, &(GraphcamEdgeData){.labels = bonds}) == 0);
    CHECK(explain() == 26);
    CHECK(graphcam_graph_set_arc_data(&graph, &(GraphcamEdgeData){bonds, attributes, 1, NULL}) == 0);
    CHECK(explain() == 27);
    CHECK(graphcam_graph_set_arc_data(&graph, &(GraphcamEdgeData){bonds, attributes, 1, weights}) == 0);
    check_result();
    CHECK(graphcam_graph_set_arc_data(NULL, NULL) == 2);
}

int main(void) {
    CHECK(!graphcam_model_keeps_parallel_arcs(&model) && graphcam_model_edge_attributes(NULL) == 0);
    CHECK(graphcam_model_load(&model, model_bytes, sizeof model_bytes) == 0);
    CHECK(graphcam_model_keeps_parallel_arcs(&model));
    CHECK(graphcam_model_edge_attributes(&model) == 1 && MODEL_EDGE_ATTRIBUTES == 1);
    CHECK(graphcam_model_workspace_words(&model, 3, 4) == WORDS);
    atoms[0] = graphcam_label("C");
    atoms[1] = graphcam_label("O");
    atoms[2] = graphcam_label("N");
    from_edges();
    from_lists();
    printf("done\n");
}
