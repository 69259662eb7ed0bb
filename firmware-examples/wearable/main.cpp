// Judges one window, and then answers `graphcam verify`.

#include <stdio.h>

#include "board.h"
#include "gestures.h"

static const char *const GESTURES[] = MODEL_NAMES_OF_CLASSES;
static const char *const SENSORS[] = MODEL_NAMES_OF_SENSORS;

static void send(void *, const uint8_t *bytes, size_t count) { board_send(bytes, count); }

int main() {
    static Gestures gestures;
    static Window window;
    Verdict verdict;
    read_sensors(window);
    GraphcamStatus status = gestures.start();
    if (!status) status = gestures.judge(window, verdict);
    if (status) {
        printf("error: %s\r\n", graphcam_status_text(status));
    } else if (verdict.is_trusted) {
        printf("%s, most of all by %s\r\n", GESTURES[verdict.gesture], SENSORS[verdict.sensor]);
    } else {
        printf("check the sensor %s\r\n", SENSORS[verdict.sensor]);
    }

    // A product would do this only in its test mode.
    constexpr size_t WORDS = MODEL_SERVER_WORDS(MODEL_SENSORS, MODEL_ARCS);
    static uint32_t memory[WORDS];
    static GraphcamServer server;
    status = graphcam_server_start(&server, model_bytes, sizeof model_bytes, memory, WORDS);
    while (!status) status = graphcam_server_feed(&server, board_receive(), send, nullptr);
    return status;
}
