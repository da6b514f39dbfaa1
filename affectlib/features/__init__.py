"""Features from sound, and the coordination of any set of channels.

Every frame-level function gives ``FRAME_RATE`` frames a second, with frame ``i`` centred at
``i / FRAME_RATE`` seconds, so their rows line up.
"""

from affectlib.features.dynamics import deltas, shifted_deltas, sliding_functionals
from affectlib.features.files import AudioFile, AudioInfo, check_audio, read_audio
from affectlib.features.modalities import add_audio_features
from affectlib.features.recipe import (
    AudioRecipe,
    features_from_audio,
    sample_rate_notes,
    usable_audio,
)
from affectlib.features.smile import compare_descriptors, egemaps_descriptors, egemaps_functionals
from affectlib.features.spectral import (
    SpectralFeatures,
    shifted_delta_cepstra,
    spectral_centroids,
    spectral_features,
)
from affectlib.features.voice import VOICE_FEATURES, voice_features
from affectlib.features.vtc import channel_delay_correlation, vtc_eigenspectra
from affectlib.features.waveform import FRAME_RATE, SPEECH_RATE, is_silent, require_extra, resample

__all__ = [
    "FRAME_RATE",
    "SPEECH_RATE",
    "VOICE_FEATURES",
    "AudioFile",
    "AudioInfo",
    "AudioRecipe",
    "SpectralFeatures",
    "add_audio_features",
    "channel_delay_correlation",
    "check_audio",
    "compare_descriptors",
    "deltas",
    "egemaps_descriptors",
    "egemaps_functionals",
    "features_from_audio",
    "is_silent",
    "read_audio",
    "require_extra",
    "resample",
    "sample_rate_notes",
    "shifted_delta_cepstra",
    "shifted_deltas",
    "sliding_functionals",
    "spectral_centroids",
    "spectral_features",
    "usable_audio",
    "voice_features",
    "vtc_eigenspectra",
]
