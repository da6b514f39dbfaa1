"""Features from sound, and the coordination of any set of channels.

Every frame-level function gives ``FRAME_RATE`` frames a second, with frame ``i`` centred at
``i / FRAME_RATE`` seconds, so their rows line up.
"""

from affectlib.features.dynamics import deltas, shifted_deltas, sliding_functionals
from affectlib.features.modalities import add_audio_features
from affectlib.features.smile import compare_descriptors, egemaps_descriptors, egemaps_functionals
from affectlib.features.spectral import (
    SpectralFeatures,
    shifted_delta_cepstra,
    spectral_centroids,
    spectral_features,
)
from affectlib.features.voice import VOICE_FEATURES, voice_features
from affectlib.features.vtc import channel_delay_correlation, vtc_eigenspectra
from affectlib.features.waveform import FRAME_RATE, read_audio, require_extra, resample

__all__ = [
    "FRAME_RATE",
    "VOICE_FEATURES",
    "SpectralFeatures",
    "add_audio_features",
    "channel_delay_correlation",
    "compare_descriptors",
    "deltas",
    "egemaps_descriptors",
    "egemaps_functionals",
    "read_audio",
    "require_extra",
    "resample",
    "shifted_delta_cepstra",
    "shifted_deltas",
    "sliding_functionals",
    "spectral_centroids",
    "spectral_features",
    "voice_features",
    "vtc_eigenspectra",
]
