import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightbench.site.demo.scene_camera import lay_on, turned
from sightbench.site.demo.scene_objects import draw_part
from sightbench_baselines.keypoints.quick_sift import quick_sift
from sightbench_baselines.scenes.pairing import FloatPairing
from sightbench_baselines.scenes.similarity import consensus, least_squares

seeds = st.integers(0, 2**32)


def card_seen(degrees, scale):
    table, part = np.full((400, 400, 3), 230, np.uint8), draw_part("card")
    lay_on(table, part, view := turned(part, degrees, scale, (200, 200)))
    return quick_sift(cv2.cvtColor(table, cv2.COLOR_RGB2GRAY), 500), view


@pytest.mark.parametrize(("degrees", "scale"), [(90, 1), (37, 1.5), (200, 0.7)])
def test_points_follow_a_turn_and_a_zoom_with_their_arrows(degrees, scale):
    ((poses, descriptors), first), ((moved, seen), second) = (
        card_seen(0, 1),
        card_seen(degrees, scale),
    )
    ((ours, theirs),) = FloatPairing([descriptors])(seen)
    view = (second @ np.linalg.inv(first))[:2]
    misses = np.linalg.norm(
        poses[ours, :2] @ view[:, :2].T + view[:, 2] - moved[theirs, :2], axis=1
    )
    arrows = np.linalg.norm(poses[ours, 2:] @ view[:, :2].T - moved[theirs, 2:], axis=1)
    assert len(ours) > 50
    assert np.median(misses) < 0.5
    assert np.median(arrows / np.linalg.norm(moved[theirs, 2:], axis=1)) < 0.25


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (11, 11), (80, 80)])
def test_a_plain_picture_has_no_points(shape):
    poses, descriptors = quick_sift(np.full(shape, 90, np.uint8), 10)
    assert (poses.shape, descriptors.shape) == ((0, 4), (0, 128))


def test_points_of_equal_contrast_do_not_pass_the_limit():
    dots = np.zeros((200, 200), np.uint8)
    dots[10::12, 10::12] = 255
    poses, _ = quick_sift(cv2.dilate(dots, np.ones((3, 3), np.uint8)), 20)
    assert len(np.unique(poses[:, :2], axis=0)) == 20


@given(seeds, st.integers(60, 300), st.integers(1, 600), st.sampled_from([1e-3, 1, 500]))
def test_floats_are_paired_by_the_ratio_of_their_true_distances(seed, known, asked, size):
    random = np.random.default_rng(seed)
    view = (size * random.normal(size=(known, 40))).astype(np.float32)
    shares = random.random((asked, 1))  # From a copy of one, to another's opposite.
    one, other = view[random.integers(known, size=(2, asked))]
    scene = (shares * one - (1 - shares) * other).astype(np.float32)
    ((ours, theirs),) = FloatPairing([view])(scene)
    distances = np.linalg.norm(scene[:, None] - view, axis=2)
    ratios = np.divide(*np.sort(distances)[:, :2].T)
    assert (ours == distances.argmin(axis=1)[theirs]).all()
    assert {*np.flatnonzero(ratios < 0.75)} <= {*theirs} <= {*np.flatnonzero(ratios < 0.85)}


def pairs_under(turn, shift, random, count):
    places, arrows = random.uniform(0, 800, (2, count)) + 1j * random.uniform(0, 800, (2, count))
    columns = np.column_stack([places, arrows, turn * places + shift, turn * arrows])
    return columns.astype(np.complex64).view(np.float32)


@given(seeds, st.floats(0, 6.28), st.floats(0.2, 5))
def test_ransac_keeps_the_pairs_whose_places_and_arrows_agree(seed, angle, scale):
    random, turn = np.random.default_rng(seed), scale * np.exp(1j * angle)
    pairs = pairs_under(turn, 30 - 70j, random, 40)
    pairs[20:30, 4] += random.uniform(50, 500, 10)
    pairs[30:, 6:] *= -1
    pairs[1] = pairs[0]
    agreeing, places = consensus(pairs.T.copy(), 1)
    assert (agreeing.tolist(), places) == ([True] * 20 + [False] * 20, 19)
    found = least_squares(pairs[agreeing, :2], pairs[agreeing, 4:6])
    assert found == pytest.approx((turn.real, turn.imag, 30, -70), abs=1e-2)
