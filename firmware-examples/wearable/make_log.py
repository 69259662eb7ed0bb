"""Makes up a wearable's recordings: log.csv, and skeleton.csv with the edges between its sensors."""

import csv
import itertools
import random

LIMBS = [
    ["pelvis", "r_hip", "r_knee", "r_foot"],
    ["pelvis", "l_hip", "l_knee", "l_foot"],
    ["pelvis", "spine", "chest", "neck", "head"],
    ["chest", "l_shoulder", "l_elbow", "l_wrist"],
    ["chest", "r_shoulder", "r_elbow", "r_wrist"],
]
EDGES = [edge for limb in LIMBS for edge in itertools.pairwise(limb)]
SENSORS = ["pelvis", *(sensor for _, sensor in EDGES)]
COLUMNS = [f"{s}_{m}" for s in ("ax", "ay", "az", "gyro") for m in ("mean", "std", "min", "max")]
MOVING = {
    "wave": ["r_elbow", "r_wrist"],
    "kick": ["r_knee", "r_foot"],
    "nod": ["neck", "head"],
    "rest": [],
}
SUBJECTS, WINDOWS_EACH = 12, 100


def main() -> None:
    draw = random.Random(0)
    marks = {gesture: [draw.gauss(0, 1.2) for _ in COLUMNS] for gesture in MOVING}
    habits = [[draw.gauss(0, 0.3) for _ in COLUMNS] for _ in range(SUBJECTS)]
    with open("log.csv", "w", newline="") as file:
        log = csv.writer(file)
        log.writerow(["subject", "window", "sensor", *COLUMNS, "gesture"])
        for window in range(SUBJECTS * WINDOWS_EACH):
            subject, gesture = window // WINDOWS_EACH, draw.choice(list(MOVING))
            for sensor in SENSORS:
                moves = sensor in MOVING[gesture]
                means = [
                    h + moves * m for h, m in zip(habits[subject], marks[gesture], strict=True)
                ]
                values = [round(draw.gauss(mean, 1), 4) for mean in means]
                log.writerow([f"s{subject:02}", window, sensor, *values, gesture])
    with open("skeleton.csv", "w", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *EDGES])


if __name__ == "__main__":
    main()
