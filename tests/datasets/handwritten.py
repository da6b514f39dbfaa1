"""Tiny corpora written with plain string formatting, independently of affectlib's writers."""

import numpy as np

TIMES = np.arange(101) * 0.04
RATERS = np.column_stack([np.sin(TIMES + k / 5) * (k + 2) / 10 + k / 20 for k in range(6)]).round(2)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def rows(times, *columns, delimiter=",", before=""):
    cells = np.column_stack([times, *columns])
    lines = (delimiter.join(f"{cell:.6g}".replace("nan", "?") for cell in row) for row in cells)
    return "".join(f"{before}{line}\n" for line in lines)


def arff(path, names, times, *columns, instance=None):
    head = "@relation x\n\n" + ("@attribute Instance_name string\n" if instance else "")
    head += "".join(f"@attribute {name} numeric\n" for name in names) + "\n\n@data\n\n"
    put(path, head + rows(times, *columns, before=f"'{instance}'," if instance else ""))


def raters_csv(path):
    put(path, "time;FM1 ;FM2 ;FM3 ;FF1 ;FF2 ;FF3\r\n" + rows(TIMES, RATERS, delimiter=";"))


def recola(root, release, ids=("train_1", "train_2", "dev_1", "test_1", "test_7")):
    """Audio features are (time, 1) for arousal or in 2015, and (time, 2) for valence."""
    for id in ids:
        for level, dimension in enumerate(["arousal", "valence"] if release == "2016" else [""], 1):
            instance = id if release == "2015" else None
            values = TIMES, np.full(101, level)
            for folder in ["features_audio"] + ["features_EDA"] * (id != "test_7"):
                path = root / folder / dimension / f"{id}.arff"
                arff(path, ["frameTime", "a", "'b [dB]'"], TIMES, *values, instance=instance)
        for dimension in () if id.startswith("test") else ("arousal", "valence"):
            gold = np.sin(TIMES) if dimension == "arousal" else -np.sin(TIMES)
            path = root / "ratings_gold_standard" / dimension / f"{id}.arff"
            arff(path, ["frameTime", "GoldStandard"], TIMES, gold, instance=id)
            raters_csv(root / "ratings_individual" / dimension / f"{id}.csv")
    return root


def folder(root):
    """Ratings at 10 Hz for 10 s; ``gaze`` at 4 Hz, whose columns are 2 x time and a constant."""
    put(
        root / "recordings.csv",
        "ID;Partition;Speaker;Sex\na;Train;Ann;F\nb;train;Bo;m\nc;dev;Cy;\n",
    )
    for number, id in enumerate("abc", start=1):
        times = np.arange(101) / 10
        put(root / "ratings/joy" / f"{id}.csv", "time,x,y\n" + rows(times, times, times + 1))
        gaze(root, id, np.arange(41) / 4, constant=number)
    return root


def gaze(root, id, times, constant=1.0):
    text = "time,slope,constant\n" + rows(times, 2 * times, np.full(len(times), constant))
    put(root / "features/gaze" / f"{id}.csv", text)
