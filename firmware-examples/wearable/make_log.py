"""Makes up a wearable's recordings: log.csv, and skeleton.csv with the edges between its sensors."""

import csv
import random

#: Each sensor, with the one that it hangs on.
PARENTS = {
    "pelvis": None,
    **{"r_hip": "pelvis", "r_knee": "r_hip", "r_foot": "r_knee"},
    **{"l_hip": "pelvis", "l_knee": "l_hip", "l_foot": "l_knee"},
    **{"spine": "pelvis", "chest": "spine", "neck": "chest", "head": "neck"},
    **{"l_shoulder": "chest", "l_elbow": "l_shoulder", "l_wrist": "l_elbow"},
    **{"r_shoulder": "chest", "r_elbow": "r_shoulder", "r_wrist": "r_elbow"},
}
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
            for sensor in PARENTS:
                moves = sensor in MOVING[gesture]
                means = [h + moves * m for h, m in zip(habits[subject], marks[gesture], strict=True)]
                values = [round(draw.gauss(mean, 1), 4) for mean in means]
                log.writerow([f"s{subject:02}", window, sensor, *values, gesture])
    with open("skeleton.csv", "w", newline="") as file:
        edges = [(parent, sensor) for sensor, parent in PARENTS.items() if parent]
        csv.writer(file).writerows([("source", "target"), *edges])


if __name__ == "__main__":
    main()
