// The functions of graphcam.h that tell of a model's inputs, and prints the checks that fail.

#include <stdio.h>
#include <string.h>

#include "graphcam.h"
#include "model.h"

#define CHECK(condition) ((condition) ? 0 : printf("line %d: %s\n", __LINE__, #condition))

int main(void) {
    static const uint32_t offsets[] = MODEL_SKELETON_OFFSETS, neighbours[] = MODEL_SKELETON_NEIGHBOURS;
    static GraphcamModel model;
    float window[MODEL_SENSORS][MODEL_ATTRIBUTES] = {{0, 1, 0}, {2, 1, 0}};
    uint32_t workspace[256];
    GraphcamGraph graph;
    GraphcamResult result;
    GraphcamOutlier found[3];
    size_t count = 9;
    char name[3];

    CHECK(graphcam_model_schema_hash(&model) == 0 && graphcam_model_length(NULL) == 0);
    CHECK(graphcam_find_outliers(&model, &graph, found, 3, &count) == 2 && count == 0);
    CHECK(graphcam_model_load(&model, model_bytes, sizeof model_bytes) == 0);
    CHECK(graphcam_model_schema_hash(&model) == MODEL_SCHEMA_HASH && MODEL_SCHEMA_HASH == 0x8c642812);
    CHECK(graphcam_model_user_version(&model) == 3 && graphcam_model_length(&model) == sizeof model_bytes);
    CHECK(graphcam_model_column_name(&model, MODEL_COLUMN_AZ, name, 3) == 0 && strcmp(name, "az") == 0);
    CHECK(graphcam_model_column_name(&model, 3, name, 3) == 2);

    CHECK(graphcam_graph_from_csr(&graph, MODEL_SENSORS, offsets, neighbours, MODEL_ARCS) == 0);
    CHECK(graphcam_graph_set_attributes(&graph, window[0], MODEL_SENSORS * MODEL_ATTRIBUTES) == 0);
    CHECK(graphcam_explain(&model, &graph, workspace, 256, &result) == 0);
    CHECK(!result.out_of_range && result.best_class == MODEL_CLASS_KICK);
    CHECK(graphcam_find_outliers(&model, &graph, NULL, 0, &count) == 0 && count == 0);

    window[MODEL_SENSOR_HIP][MODEL_COLUMN_AY] = 0;
    window[MODEL_SENSOR_KNEE][MODEL_COLUMN_AZ] = -32768;
    CHECK(graphcam_predict(&model, &graph, workspace, 256, &result) == 0 && result.out_of_range);
    found[2].index = 77;
    CHECK(graphcam_find_outliers(&model, &graph, found, 2, &count) == 0 && count == 3 && found[2].index == 77);
    CHECK(graphcam_find_outliers(&model, &graph, found, 3, &count) == 0);
    CHECK(found[0].kind == 3 && found[0].index == MODEL_SENSOR_HIP);
    CHECK(found[1].kind == 0 && found[1].column == MODEL_COLUMN_AY && found[1].low == 0.643f);
    CHECK(found[2].index == MODEL_SENSOR_KNEE && found[2].value == -32768 && found[2].high == 0.563f);
    CHECK(graphcam_find_outliers(&model, &graph, NULL, 1, &count) == 2);
    CHECK(graphcam_find_outliers(&model, &graph, found, 1, NULL) == 2);
    printf("done\n");
}
