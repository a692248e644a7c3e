from collections.abc import Collection, Iterable, Sequence
from typing import Any

from django.db import transaction

from sightbench.core import limits
from sightbench.core.errors import Refusal
from sightbench.core.formats.recipes import Recipe
from sightbench.core.names import checked_name
from sightbench.core.samples import Sample, class_names
from sightbench.site.accounts.models import User
from sightbench.site.datasets import indexes, manifests
from sightbench.site.datasets.details import change_dataset
from sightbench.site.datasets.merge import Merge
from sightbench.site.datasets.models import Dataset, Version
from sightbench.site.datasets.organisers import owner_of_imports
from sightbench.site.datasets.provenance import provenance_of
from sightbench.site.datasets.secrecy import withhold_arrivals


@transaction.atomic
def add_samples(
    name: str,
    samples: Iterable[Sample],
    recipe: Recipe | None = None,
    *,
    skipped: Sequence[dict[str, str]] = (),
    public: bool = False,
    overwrite_edits: bool = False,
    author: User | None = None,
) -> Version:
    """Make the next version of the dataset `name`, with all that it had and `samples`."""
    dataset, is_new = Dataset.objects.select_for_update().get_or_create(
        name=checked_name("dataset", name), defaults={"owner": owner_of_imports(author, name)}
    )
    owner_of_imports(author, name)  # Again, since another may have taken the name meanwhile.
    if public:
        change_dataset(dataset, public=True)
    merge = Merge(None if is_new else dataset, samples, recipe, overwrite_edits=overwrite_edits)
    return create_version(
        dataset,
        merge.samples.values(),
        provenance=merge.provenance.store(),
        import_report=merge.report,
        skipped=list(skipped),
        author=author,
    )


@transaction.atomic
def restore_version(dataset: Dataset, number: int, author: User | None = None) -> Version:
    """Make the next version a copy of an earlier one, with the edits and options that it knew."""
    dataset.lock()
    earlier = restorable(dataset, number)
    provenance = provenance_of(earlier).store()
    return create_version(
        dataset, earlier.samples, provenance=provenance, restored_from=number, author=author
    )


def restorable(dataset: Dataset, number: int) -> Version:
    earlier = dataset.version(number)
    if earlier.manifest == dataset.latest.manifest:
        raise Refusal(f"The latest version of {dataset} already equals version {number}.")
    if dataset.edits.filter(version=None).exists():
        raise Refusal(
            f"The draft of {dataset} has edits that may not fit version {number}. "
            "Publish or discard them first."
        )
    return earlier


@transaction.atomic
def create_version(
    dataset: Dataset, samples: Collection[Sample], *, in_order: bool = False, **fields: Any
) -> Version:
    """Make the next version of `dataset`, with exactly `samples`."""
    classes = class_names(samples)
    if len(classes) > limits.CLASSES:
        raise Refusal(f"There are {len(classes):,} classes, and the limit is {limits.CLASSES:,}.")
    samples = samples if in_order else manifests.ordered(samples)
    Dataset.objects.select_for_update().get(pk=dataset.pk)
    version = dataset.versions.create(
        number=dataset.versions.count() + 1,
        manifest=manifests.store(samples, in_order=True),
        index=indexes.store(indexes.build(samples)),  # Or saving would read the manifest back.
        image_count=len(samples),
        class_count=len(classes),
        **fields,
    )
    withhold_arrivals(version)
    return version
