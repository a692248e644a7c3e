from collections.abc import Collection

from sightbench.core.samples import Sample
from sightbench.core.tasks.detect.boxes import surest_first
from sightbench.core.tasks.detect.pairs import Answer, Pair, pair_up
from sightbench.core.tasks.overlays import DrawnBox, Outcome, Overlay, answered_box, blank

MOST_UNMATCHED = 25  # Boxes that stand for no true object: a network may give a hundred.


def draw(width: int, height: int, answer: Answer) -> Overlay:
    boxes = [answered_box(*each) for each in surest_first(answer)[:MOST_UNMATCHED]]
    return blank(width, height) | {"boxes": boxes}


def draw_judged(sample: Sample, answer: Answer, unknown: Collection[str]) -> Overlay:
    boxes = [judged_box(pair, unknown) for pair in pair_up(sample, answer)]
    extra = [each for each in boxes if each["outcome"] == "extra"][:MOST_UNMATCHED]
    others = [each for each in boxes if each["outcome"] != "extra"]
    return blank(*sample.shown_size) | {"boxes": extra + others}


def judged_box(pair: Pair, unknown: Collection[str]) -> DrawnBox:
    truth, label = pair.labels
    outcome: Outcome = "wrong" if label is not None else "missing"
    if truth is None:
        outcome = "extra"
    elif label == (None if truth in unknown else truth):
        outcome = "right"
    if pair.found:
        _, box, confidence = pair.found
        return DrawnBox(outcome=outcome, label=label, truth=truth, box=box, confidence=confidence)
    assert pair.true
    return DrawnBox(outcome=outcome, label=label, truth=truth, box=pair.true.box, confidence=None)
