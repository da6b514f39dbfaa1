import io
import wave
import zipfile

import numpy as np
import pytest
import soundfile

from affectlib.errors import DataError, MissingInputError
from affectlib.features import read_audio, resample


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


def test_resampling_keeps_a_tone_in_time_and_scales_integers():
    pcm = np.rint(tone(44100) * 32768).astype(np.int16)
    np.testing.assert_allclose(resample(pcm, 44100)[50:-50], tone(16000)[50:-50], atol=2e-3)
