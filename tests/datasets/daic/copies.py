"""A tiny copy of DAIC-WOZ, typed out here so that it owes nothing to our writer."""

import io
import wave
import zipfile

TRANSCRIPT = (
    "start_time\tstop_time\tspeaker\tvalue\r\n"
    "0.050\t0.100\tParticipant\t<synch>\r\n"
    "0.100\t0.400\tEllie\tboats (do you like boats)\r\n"
    "\r\n"
    "0.500\t0.800\tParticipant\tmhm\r\n"
    '1.000\t1.600\tParticipant\tonly on "calm <ca> days, um\r\n'
    "1.700\t1.900\tParticipant\t\r\n"
    "2.000\t2.200\tParticipant\tscrubbed_entry\r\n"
    "2.300\t2.600\tParticipant\tuh<deep breath\r\n"
    "2.700\t3.020\tParticipant\tNo\r\n"
)
TURNS = [(0.5, 0.8, "mhm"), (1.0, 1.6, ""), (2.3, 2.6, ""), (2.7, 3.02, "no")]
HEADER_2017 = (
    "Participant_ID,PHQ8_Binary,PHQ8_Score,Gender,PHQ8_NoInterest,PHQ8_Depressed,PHQ8_Sleep,"
    "PHQ8_Tired,PHQ8_Appetite,PHQ8_Failure,PHQ8_Concentrating,PHQ8_Moving\n"
)


def pose(n_frames=91):
    lines = ["frame, timestamp, confidence, success, Tx, Ty, Tz, Rx, Ry, Rz"]
    for n in range(n_frames):
        values = (
            "0, 0, -1.#IND, -1.#IND, 1.#QNAN, 0, 0, 0" if n == 30 else f"0.9, 1, {n}, 2, 3, 4, 5, 6"
        )
        lines.append(f"{n + 1}, {n / 30:.6f}, {values}")
    return "\n".join(lines) + "\n"


def audio(seconds=3.0, rate=16000, sample=b"\x00\x10\x00\xf0"):
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(sample * int(seconds * rate / 2))
    return content.getvalue()


def interview_files(id):
    return {
        f"._{id}_TRANSCRIPT.csv": b"\x00\x05\x16\x07\xff",
        f"{id}_TRANSCRIPT.csv": TRANSCRIPT.encode(),
        f"{id}_AUDIO.wav": audio(),
        f"{id}_CLNF_pose.txt": pose().encode(),
    }


def write_copy(root, layout="flat"):
    """Write 2016 splits, with 300 and 301 in train, 302 and 303 in dev, and 304 in test."""
    header = "Participant_ID,PHQ_Binary,PHQ_Score,Gender\r\n"
    (root / "training_split.csv").write_bytes(f"{header}300,0,12,0\r\n301,1,19,1\r\n".encode())
    (root / "dev_split.csv").write_bytes(f"{header}302,0,3,1\r\n303,1,15,0\r\n".encode())
    (root / "test_split.csv").write_bytes(b"participant_ID,Gender\r\n304,1\r\n")
    for id in range(300, 305):
        files = interview_files(id)
        if layout.startswith("zip"):
            inner = f"{id}_P/" if layout == "zip with folder" else ""
            with zipfile.ZipFile(root / f"{id}_P.zip", "w") as archive:
                for name, content in files.items():
                    archive.writestr(inner + name, content)
        else:
            folder = root / "data" / f"{id}_P" if layout == "folders" else root
            folder.mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (folder / name).write_bytes(content)
    return root
