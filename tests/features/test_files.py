import io
import wave
import zipfile

import numpy as np
import pytest
import soundfile

from affectlib.errors import DataError, MissingInputError
from affectlib.features import check_audio, is_silent, read_audio
from affectlib.features.files import read_stretch


def tone(rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(round(rate * seconds)) / rate)


def wav_bytes(channels, rate=16000):
    """16-bit PCM from the standard library, independent of the reader's."""
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((len(channels), 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(np.column_stack(channels) * 32768).astype("<i2").tobytes())
    return buffer.getvalue()


@pytest.mark.parametrize(("rate", "n_channels"), [(8000, 1), (44100, 2), (96000, 6)])
def test_channels_are_averaged_at_any_rate(tmp_path, rate, n_channels):
    path = tmp_path / "prise n° 1.WAV"
    path.write_bytes(wav_bytes([tone(rate)] + [0 * tone(rate)] * (n_channels - 1), rate))
    signal, found_rate = read_audio(path)
    assert found_rate == rate
    np.testing.assert_allclose(signal, tone(rate) / n_channels, atol=1e-4)


@pytest.mark.parametrize(
    ("container", "subtype"),
    [
        ("WAV", "PCM_U8"),
        ("WAV", "ULAW"),
        ("WAV", "FLOAT"),
        ("WAVEX", "PCM_24"),
        ("RF64", "PCM_16"),
        ("W64", "PCM_32"),
        ("AIFF", "PCM_16"),
        ("FLAC", "PCM_16"),
        ("OGG", "VORBIS"),
        ("MP3", "MPEG_LAYER_III"),
    ],
)
def test_encodings_are_read_whole_and_refused_when_cut_off(tmp_path, container, subtype):
    path, expected = tmp_path / "take", tone(16000, 20)
    soundfile.write(path, expected, 16000, subtype, format=container)
    assert np.std(read_audio(str(path))[0] - expected) < 0.03
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(DataError, match="take"):
        read_audio(path)


def test_a_streamed_wav_has_no_true_length_but_is_whole():
    content = bytearray(wav_bytes([tone(16000)]))
    content[4:8] = content[40:44] = b"\xff" * 4
    assert len(read_audio(io.BytesIO(content))[0]) == 8000


def test_a_zip_member_is_read_and_its_damage_is_named():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("300_AUDIO.wav", wav_bytes([tone(16000)]))
    with zipfile.ZipFile(buffer) as archive:
        assert len(read_audio(archive.open("300_AUDIO.wav"))[0]) == 8000
        buffer.getbuffer()[5000] ^= 1
        with pytest.raises(DataError, match=r"300_AUDIO.wav.*CRC"):
            read_audio(archive.open("300_AUDIO.wav"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not readable"),
        (b"<html>Please log in</html>", "not readable"),
        (wav_bytes([np.zeros(0)]), "empty"),
        (wav_bytes([np.zeros(9)], rate=100), "100 Hz"),
    ],
    ids=["no bytes", "a web page", "no samples", "absurd rate"],
)
def test_unusable_files_name_themselves_and_the_cause(tmp_path, content, cause):
    (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(DataError, match=f"bad.wav: .*{cause}"):
        read_audio(tmp_path / "bad.wav")


def test_an_absent_file_is_a_missing_input(tmp_path):
    with pytest.raises(MissingInputError, match=r"absent\.wav"):
        read_audio(tmp_path / "absent.wav")


NOISE = np.random.default_rng(0).uniform(-0.3, 0.3, 32000)


@pytest.mark.parametrize("riff", ["zero", "stale", "right"])
@pytest.mark.parametrize("declared", [0, 4096, 63000])
@pytest.mark.parametrize("signal", [NOISE, np.r_[np.zeros(4000), NOISE[4000:]]])
def test_a_wav_with_a_stale_length_is_read_whole(signal, declared, riff):
    content = bytearray(wav_bytes([signal]))
    content[40:44] = declared.to_bytes(4, "little")
    if riff != "right":
        content[4:8] = (0 if riff == "zero" else declared + 36).to_bytes(4, "little")
    np.testing.assert_allclose(read_audio(io.BytesIO(content))[0], signal, atol=1e-4)


@pytest.mark.parametrize("tag", [b"LIST\xe8\3\0\0", b"id3 \xe8\3\0\0", b"ID3\3", b"TAG"])
def test_tags_after_the_sound_are_not_sound(tag):
    assert len(read_audio(io.BytesIO(wav_bytes([NOISE]) + tag + b"a" * 1000))[0]) == len(NOISE)


def encoded(signal, container, subtype=None, rate=16000, **settings):
    soundfile.write(buffer := io.BytesIO(), signal, rate, subtype, format=container, **settings)
    return buffer.getvalue()


@pytest.mark.parametrize("tag", [b"", b"ID3\3\0\0\0\0\1\0" + bytes(128)], ids=["bare", "tagged"])
@pytest.mark.parametrize("order", [1, -1], ids=["loud first", "quiet first"])
@pytest.mark.parametrize("has_index", [True, False])
def test_a_variable_rate_mp3_is_read_whole(order, tag, has_index):
    signal = np.r_[NOISE, 0 * NOISE, 0 * NOISE][::order]
    content = encoded(signal, "MP3", bitrate_mode="VARIABLE", compression_level=0.2)
    if not has_index:  # its first frame, which states the length
        content = content[content.index(content[:2], 50) :]
    found = read_audio(io.BytesIO(tag + content + b"TAG" + bytes(125)))[0]
    assert len(signal) <= len(found) < len(signal) + 2000
    assert found.std() == pytest.approx(signal.std(), rel=0.1)


def test_other_files_that_outlast_their_header_are_refused():
    rf64 = bytearray(encoded(NOISE, "RF64"))
    rf64[28:36] = (4096).to_bytes(8, "little")
    for content in (rf64, 2 * encoded(NOISE, "MP3"), 2 * encoded(np.tile(NOISE, 3), "OGG")):
        with pytest.raises(DataError, match="more follows"):
            read_audio(io.BytesIO(content))


@pytest.mark.parametrize("bits", [8, 16, 24, 32])
def test_floats_on_a_scale_of_integers_are_rescaled(bits):
    content = encoded(NOISE * 2 ** (bits - 1), "WAV", "FLOAT")
    np.testing.assert_allclose(read_audio(io.BytesIO(content))[0], NOISE, atol=1e-6)
    assert f"{bits}-bit" in check_audio(io.BytesIO(content)).notes[0]


def test_floats_that_overshoot_a_little_are_left_alone():
    found = read_audio(io.BytesIO(encoded(5 * NOISE, "WAV", "FLOAT")))[0]
    np.testing.assert_allclose(found, 5 * NOISE, atol=1e-6)


@pytest.mark.parametrize("gains", [(1, -1), (-0.8, 1), (0.5, 1, -0.9, -0.5)])
def test_of_channels_that_cancel_the_loudest_is_read(gains):
    content = wav_bytes([gain * NOISE for gain in gains])
    np.testing.assert_allclose(read_audio(io.BytesIO(content))[0], NOISE, atol=1e-4)
    assert "cancel" in check_audio(io.BytesIO(content)).notes[0]


@pytest.mark.parametrize(
    "signal",
    [0 * NOISE, 0 * NOISE + 0.2, np.sign(NOISE) / 32768, np.r_[0.9, 0 * NOISE]],
    ids=["zeros", "an offset", "dither", "a click"],
)
def test_silence_is_named(tmp_path, signal):
    (tmp_path / "muted.wav").write_bytes(wav_bytes([signal, signal]))
    with pytest.raises(DataError, match=r"muted\.wav: the audio is silent"):
        check_audio(tmp_path / "muted.wav")
    assert is_silent(signal, 16000)


def test_a_little_quiet_sound_is_not_silence():
    signal = np.r_[0 * NOISE, NOISE[:4000] / 300]
    assert check_audio(io.BytesIO(wav_bytes([signal])))[:3] == (16000, 2.25, ())
    assert not is_silent(signal, 16000)


@pytest.mark.parametrize("container", ["WAV", "FLAC", "OGG", "MP3"])
def test_a_stretch_is_that_part_of_the_whole(tmp_path, container):
    (path := tmp_path / "take").write_bytes(encoded(np.tile(NOISE, 6), container))
    stretch = read_stretch(path, check_audio(path), 5, 99)
    # An MP3's first few frames lean on those before them.
    np.testing.assert_allclose(stretch[16000:], read_audio(path)[0][6 * 16000 :], atol=1e-4)
