import numpy as np
import pytest

from affectlib.datasets.daic import simulate_interviews
from affectlib.datasets.simulation.landmarks import count_parameters, place_landmarks


@pytest.mark.parametrize("name", ["landmarks_2d", "landmarks_3d"])
def test_landmarks_are_rounded_and_move_in_few_directions(name):
    frames = simulate_interviews("full")["300"].media.face_track(name, 3000)
    np.testing.assert_array_equal(frames, frames.round(3))
    variances = np.linalg.eigvalsh(np.cov(frames.T))[::-1]
    assert variances[60:].sum() < 1e-4 * variances.sum() < variances[20:].sum()


def test_a_head_that_only_turns_and_shifts_keeps_its_shape():
    parameters = np.random.default_rng(0).normal(size=(20, count_parameters(68)))
    parameters[:, :-6] = 1
    points = place_landmarks(parameters, 68, 3).reshape(20, 3, 68)
    distances = np.linalg.norm(points - points[:, :, :1], axis=1)
    assert np.ptp(distances, axis=0).max() < 0.005 < np.ptp(points, axis=0).min()


def test_the_image_shows_the_same_face_as_the_3d_points():
    media = simulate_interviews()["300"].media
    flat, solid = media.face("landmarks_2d")[0], media.face("landmarks_3d")[0]
    assert np.corrcoef(flat[:, 0], solid[:, 0])[0, 1] > 0.95


@pytest.mark.parametrize("effect", [0, 3])
def test_the_face_effect_stills_the_landmarks(effect):
    corpus = simulate_interviews(face=effect)
    movement = [i.media.face("landmarks_2d")[0].std(axis=0).mean() for i in corpus]
    correlation = np.corrcoef(np.log(movement), corpus.scores())[0, 1]
    assert correlation < -0.7 if effect else abs(correlation) < 0.3
