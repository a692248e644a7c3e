"""What each built-in takes, as plain data, so that the site can refuse a slip before any run.

Ranges are left to the constructors' annotations, and a test holds this table to those.
"""

from collections.abc import Mapping

# A parameter's choices, if it has a list of them. Each choice may bring parameters of its own.
Takes = Mapping[str, "Mapping[str, Takes] | None"]

OPEN = "*"  # Among the names: all others go to a library, which checks them.
BUILT_ON = "classifier"  # Where it has no choices, it names another built-in.


def _takes(names: str = "", **choices: Mapping[str, Takes]) -> Takes:
    return {**dict.fromkeys(names.split()), **choices}


def _one_of(choices: str) -> Mapping[str, Takes]:
    return {choice: {} for choice in choices.split()}


_DISTANCES = _one_of("chebyshev euclidean intersection manhattan minkowski")
_CLASSIFIERS = {
    "knn": _takes("k p", distance=_DISTANCES),
    "linear-svm": _takes("c"),
    "naive-bayes": _takes("smoothing"),
    "svm": _takes("c degree"),
}
_DESCRIPTORS = {
    **_one_of("gabor hue-descriptor hue-histogram opponent-histogram signed-hog"),
    "hsg": _takes("parts", norm=_one_of("l1 l1-sqrt l2 l2-hys")),
    "hsv-histogram": _takes("luminance size scale"),
    "lbp": _takes("radius size scale"),
}
_FEATURES = _one_of("akaze brisk kaze orb sift surf")  # These both find and describe points.
_POINT_DETECTORS = {**_FEATURES, **_one_of("agast fast gftt harris mser star")}
_POINT_DESCRIPTORS = {**_FEATURES, **_one_of("brief daisy freak latch")}
_DEEP_DETECTOR = "weights size steps batch rate turns abstain_below seed"

# By the `entry` of a preset.
SIGNATURES: dict[str, Takes] = {
    "bag_of_features:Method": _takes(
        "words points size scale", features=_FEATURES, classifier=_CLASSIFIERS
    ),
    "fusion.method:Method": _takes(),
    "inliers:Method": _takes("points size threshold", features=_FEATURES),
    "keypoint_vote:Method": _takes(
        "size points neighbours share", detector=_POINT_DETECTORS, descriptor=_POINT_DESCRIPTORS
    ),
    "template:Method": _takes("size", mode=_one_of("max min")),
    "whole_image:Method": _takes(descriptor=_DESCRIPTORS, classifier=_CLASSIFIERS),
    "scenes.keypoint_study:Method": _takes(
        OPEN, detector=_POINT_DETECTORS, descriptor={**_POINT_DESCRIPTORS, "none": {}}
    ),
    "scenes.shape:Method": _takes("size smallest cutoff", objects=_one_of("auto dark light")),
    "scenes.tactode.method:Method": _takes("classifier crop"),
    "scenes.two_stage:Method": _takes(
        "classifier scene_size scene_points views inliers", features=_FEATURES
    ),
    "deep.fine_tuning:Method": _takes(
        "architecture weights size batch frozen_epochs frozen_rate tuning_epochs tuning_rate seed"
    ),
    "deep.linear_probe:Method": _takes("architecture weights size c seed"),
    "deep.ssd:Method": _takes(_DEEP_DETECTOR),
    "deep.yolov4:Method": _takes(f"{_DEEP_DETECTOR} width"),
}
