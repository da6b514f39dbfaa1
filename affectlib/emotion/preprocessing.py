"""Changes to a corpus's features that use no ratings, so they are safe before any split."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from affectlib.corpus import Corpus, Recording
from affectlib.emotion.frame_system import for_dimension

_SCALERS = {"minmax": MinMaxScaler, "z": StandardScaler}


def scale_by_speaker(corpus: Corpus, modalities: Any, method: str = "minmax") -> Corpus:
    """Scale features by each speaker's own statistics, over all of their recordings.

    Parameters
    ----------
    corpus : Corpus
    modalities : sequence of str, or a mapping from dimension to one
        Those that a recording lacks stay absent.
    method : {"minmax", "z"}
        To the range [0, 1], or to zero mean and unit deviation. A constant column becomes 0.
    """
    if method not in _SCALERS:
        raise ValueError(f"method is {method!r}, not one of {tuple(_SCALERS)}")
    scaled = {
        r.id: {d: dict(r.dimension_features.get(d, {})) for d in corpus.dimensions} for r in corpus
    }
    for dimension in corpus.dimensions:
        for modality in for_dimension(modalities, dimension):
            scalers = {recording.speaker: _SCALERS[method]() for recording in corpus}
            present = {
                r: r.features_for(modality, dimension) for r in corpus if modality in r.modalities
            }
            for recording, values in present.items():
                scalers[recording.speaker].partial_fit(values)
            for recording, values in present.items():
                scaled[recording.id][dimension][modality] = scalers[recording.speaker].transform(
                    values
                )
    return corpus.map(lambda r: replace(r, dimension_features=scaled[r.id]))


def add_smoothed(corpus: Corpus, deviations: Sequence[float]) -> Corpus:
    """Add a copy of every modality smoothed by each Gaussian, within each recording.

    ``deviations`` are in seconds. Audio smoothed by 3 s becomes the modality ``"audio~3"``.
    """

    def extend(features: Any) -> dict[str, np.ndarray]:
        return dict(features) | {
            f"{name}~{seconds:g}": gaussian_filter1d(values, seconds * corpus.rate, axis=0)
            for seconds in deviations
            for name, values in features.items()
        }

    def smooth(recording: Recording) -> Recording:
        by_dimension = {name: extend(f) for name, f in recording.dimension_features.items()}
        return replace(
            recording, features=extend(recording.features), dimension_features=by_dimension
        )

    return corpus.map(smooth)
