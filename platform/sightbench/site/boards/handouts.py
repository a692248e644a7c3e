"""What entrants get of a board to make predictions elsewhere. None of it tells a test label."""

import csv
import io
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sightbench.core.errors import Refusal
from sightbench.core.pictures.encoder import Order
from sightbench.core.samples import Sample
from sightbench.core.split import Fold, Split
from sightbench.site.accounts.roles import Viewer
from sightbench.site.boards.image_ids import places_by_id, places_by_key
from sightbench.site.boards.models import Edition
from sightbench.site.boards.secrecy import shows_details
from sightbench.site.datasets.exposure import record_exposure, record_handout
from sightbench.site.datasets.organisers import manages
from sightbench.site.datasets.renditions import as_bytes, renditions
from sightbench.site.datasets.secrecy import withheld_pixels, withholdings_for
from sightbench.site.storage import blobs
from sightbench.site.storage.holds import holding_files

Files = Iterator[tuple[str, bytes | Path]]


def without_test_truth(edition: Edition, viewer: Viewer) -> Split:
    """The training images that `viewer` may see, and the test images as bare ids, in their order.

    Nothing marks the private part: not even its absence from the unlabelled images. A board that
    hides its test images too has none here.
    """
    split, given = edition.split, _given(edition, viewer)
    samples, moved = [split.samples[at] for at in given], {at: to for to, at in enumerate(given)}
    folds = [
        Fold(
            fold.name,
            train=[moved[at] for at in fold.train if at in moved],
            test=[],
            unlabelled=[moved[at] for at in fold.unlabelled if at in moved],
        )
        for fold in split.folds
    ]
    if not edition.board.hidden_labels:
        return Split(samples, folds, drawn=split.drawn)
    for key, place in places_by_key(edition).items():
        folds[place.fold].test.append(len(samples))
        samples.append(Sample(place.id, key, key, *place.sample.shown_size))
    return Split(samples, folds, drawn=split.drawn, named=split.classes(split.folds[0]))


def pictures_for_entrants(editions: Iterable[Edition], viewer: Viewer) -> dict[str, Sample]:
    """Of a private dataset, by their hashes: those that these boards' folds name to `viewer`."""
    found: dict[str, Sample] = {}
    for edition in editions:
        samples = edition.split.samples
        if not shows_details(edition, viewer):
            samples = [samples[at] for at in _given(edition, viewer)]
        found |= {each.pixels: each for each in samples}
    with holding_files():
        record_exposure(found.keys())  # No later board may call these hidden.
    return found


def download_files(edition: Edition, viewer: Viewer) -> Files:
    """A predictions file to fill in, and the pixels that a method would have been shown."""
    places, task = places_by_id(edition), edition.board.definition
    files = {each: f"fold-{place.fold + 1}/{each}.png" for each, place in places.items()}
    table = io.StringIO()
    writer = csv.DictWriter(table, ["id", "fold", "file", *task.columns.needed])
    writer.writeheader()
    writer.writerows(
        {"id": each, "fold": place.fold + 1, "file": files[each]} for each, place in places.items()
    )
    texts = {"predictions.csv": table.getvalue()}
    if edition.board.hidden_labels and (names := edition.split.classes(edition.split.folds[0])):
        texts["classes.txt"] = "".join(f"{name}\n" for name in names)
    _note_handout(edition, viewer)
    return _files(texts, {files[each]: place.sample for each, place in places.items()})


def pictures_by_key(edition: Edition, viewer: Viewer, keys: Sequence[str]) -> Files:
    """The test images that `without_test_truth` names so."""
    places = places_by_key(edition)
    if not places.keys() >= set(keys):
        raise Refusal(f"{edition.board} does not test on all of these images. Has it moved?")
    _note_handout(edition, viewer)
    return _files({}, {f"{key}.png": places[key].sample for key in keys})


def _given(edition: Edition, viewer: Viewer) -> list[int]:
    """Not a private dataset's unlabelled images, whose samples would tell their truth."""
    split, dataset = edition.split, edition.board.dataset
    given = split.given if dataset.public else {at for fold in split.folds for at in fold.train}
    withheld = withheld_pixels(withholdings_for(viewer, dataset))
    return [at for at in sorted(given) if split.samples[at].pixels not in withheld]


def _note_handout(edition: Edition, viewer: Viewer) -> None:
    if edition.board.hidden_labels and not manages(viewer, edition.board):
        record_handout({each.pixels for each in edition.split.all_tested})


def _files(texts: Mapping[str, str], pictures: Mapping[str, Sample]) -> Files:
    """In the order given. A photo's crops are cut at once, and wait on disk for their turn."""
    yield from ((name, text.encode()) for name, text in texts.items())
    by_photo: defaultdict[str, list[str]] = defaultdict(list)
    for name, sample in pictures.items():
        by_photo[sample.file].append(name)
    with tempfile.TemporaryDirectory(prefix="sightbench-download-") as scratch:
        for name, sample in pictures.items():
            if names := by_photo.pop(sample.file, None):
                order = Order(sample.width, sample.height, [pictures[each].crop for each in names])
                with renditions(blobs.local_path(sample.file), order) as pngs:
                    for at, later in enumerate(names[1:], 1):
                        Path(scratch, Path(later).name).write_bytes(as_bytes(pngs[at]))
                    yield name, pngs[0]
            else:
                yield name, (waiting := Path(scratch, Path(name).name))
                waiting.unlink()
