#include "gestures.h"

GraphcamStatus Gestures::start() {
    GraphcamStatus status = graphcam_model_load(&model, model_bytes, sizeof model_bytes);
    return status ? status : graphcam_model_self_test(&model, workspace, WORDS);
}

GraphcamStatus Gestures::judge(const Window &window, Verdict &verdict) {
    GraphcamGraph graph;
    GraphcamResult result;
    GraphcamStatus status = model_graph(&graph, window.values[0]);
    if (!status) status = graphcam_explain(&model, &graph, workspace, WORDS, &result);
    if (status) return status;

    verdict = {!result.out_of_range, result.best_class, 0};
    if (result.out_of_range) {
        GraphcamOutlier first;
        size_t count;
        status = graphcam_find_outliers(&model, &graph, &first, 1, &count);
        verdict.sensor = first.index;
        return status;
    }
    const float *shares = result.cam + result.best_class * MODEL_SENSORS;
    for (size_t sensor = 0; sensor < MODEL_SENSORS; sensor++) {
        if (shares[sensor] > shares[verdict.sensor]) verdict.sensor = sensor;
    }
    return status;
}

void read_sensors(Window &window) {
    uint32_t noise = 1;
    for (auto &sensor : window.values) {
        for (float &value : sensor) {
            noise = noise * 1664525 + 1013904223;
            value = static_cast<float>(noise >> 16) / 32768 - 1;
        }
    }
}
