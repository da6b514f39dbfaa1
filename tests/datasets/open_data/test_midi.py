import mido
import numpy as np
import pytest

from affectlib.datasets.open_data.midi import note_features, read_notes


@pytest.fixture
def notes(tmp_path):
    """C major for 2 s, silence for 4 s, then A minor for 2 s at half the tempo."""
    track = mido.MidiTrack()
    for chord, rest, ticks in [((60, 64, 67), 0, 1920), ((45, 48, 52), 3840, 960)]:
        track.append(mido.MetaMessage("set_tempo", tempo=500_000 * 1920 // ticks, time=rest))
        track += [mido.Message("note_on", note=note, velocity=80) for note in chord]
        track.append(mido.Message("note_off", note=chord[0], time=ticks))
        track += [mido.Message("note_on", note=note, velocity=0) for note in chord[1:]]
    mido.MidiFile(tracks=[track], ticks_per_beat=480).save(tmp_path / "chords.mid")
    return read_notes(tmp_path / "chords.mid")


def test_notes_follow_the_tempo_and_both_kinds_of_release(notes):
    np.testing.assert_allclose(notes["start"], [0, 0, 0, 6, 6, 6])
    np.testing.assert_allclose(notes["end"], [2, 2, 2, 8, 8, 8])


def test_statistics_of_two_chords_and_a_silence(notes):
    energy, pitch, harmony = note_features(notes, np.array([1.0, 4.0, 7.0])).values()
    np.testing.assert_allclose(energy["voices"], [3, 0, 3])
    np.testing.assert_allclose(np.expm1(energy["log onsets"]), [1, 0, 1])
    np.testing.assert_allclose(pitch["lowest"], [60, 60, 45])
    np.testing.assert_allclose(pitch["sd"][0], np.std([60, 64, 67]))
    np.testing.assert_allclose(harmony["major triad"], [1, 1, 2 / 3])
    np.testing.assert_allclose(harmony["minor triad"], [2 / 3, 2 / 3, 1])
