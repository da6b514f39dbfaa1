"""Changes to a corpus's features that use no ratings, so they are safe before any split."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from affectlib.corpus import Corpus, Recording
from affectlib.emotion.frame_system import for_dimension
from affectlib.errors import as_names, check_choice, check_names

_SCALERS = {"minmax": MinMaxScaler, "z": StandardScaler}
_SHARED = ""  # stands for the dimension when the corpus has none
# The 2016 paper scales these sets, which some downloads of RECOLA lack.
_MAY_BE_ABSENT = {"video_appearance", "video_geometric"}


def scale_by_speaker(corpus: Corpus, modalities: Any, method: str = "minmax") -> Corpus:
    """Scale features by each speaker's own statistics, over all of their recordings.

    Parameters
    ----------
    corpus : Corpus
    modalities : str or sequence of str, or a mapping from dimension to one
        Those that a recording lacks stay absent.
    method : {"minmax", "z"}
        To the range [0, 1], or to zero mean and unit deviation. A constant column becomes 0.
    """
    check_choice("method", method, _SCALERS)
    by_dimension = modalities.values() if isinstance(modalities, Mapping) else [modalities]
    named = set(chain(*map(as_names, by_dimension)))
    check_names(sorted(named - _MAY_BE_ABSENT), corpus.modalities, "features")
    # A speaker's recordings share their statistics, so their columns must be in one order.
    columns = {name: names for name, names in corpus.columns.items() if name in named}
    corpus = corpus.map(lambda recording: recording.with_columns(columns))
    scaled = {r.id: {d: dict(sets) for d, sets in r.dimension_features.items()} for r in corpus}
    # Without ratings, the dimensions are known from the setting or the features, if at all.
    others = modalities if isinstance(modalities, Mapping) else chain(*scaled.values())
    for dimension in dict.fromkeys([*corpus.dimensions, *others]) or [_SHARED]:
        for modality in as_names(for_dimension(modalities, dimension)):
            for id, values in _scaled(corpus, modality, dimension, method).items():
                scaled[id].setdefault(dimension, {})[modality] = values

    def with_scaled(recording: Recording) -> Recording:
        by_dimension = scaled[recording.id]
        features = {**recording.features, **by_dimension.pop(_SHARED, {})}
        return replace(recording, features=features, dimension_features=by_dimension)

    return corpus.map(with_scaled)


def _scaled(corpus: Corpus, modality: str, dimension: str, method: str) -> dict[str, np.ndarray]:
    scalers = {recording.speaker: _SCALERS[method]() for recording in corpus}
    present = {r: r.features_for(modality, dimension) for r in corpus if modality in r.modalities}
    for recording, values in present.items():
        scalers[recording.speaker].partial_fit(values)
    return {r.id: scalers[r.speaker].transform(values) for r, values in present.items()}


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
        columns = {
            f"{m}~{s:g}": names for s in deviations for m, names in recording.columns.items()
        }
        return replace(
            recording,
            features=extend(recording.features),
            dimension_features=by_dimension,
            columns={**recording.columns, **columns},
        )

    return corpus.map(smooth)
