from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sightbench.datasets.formats.listing import stem
from sightbench.scoring.samples import ROLES, Sample
from sightbench.transfers.exports.contents import Contents, Files, boxes, lines, number


def folder(sample: Sample) -> list[str]:
    return ["JPEGImages"]


def write(contents: Contents) -> Files:
    stems = {file: stem(file) for file in contents.samples}
    for file, sample in contents.samples.items():
        yield f"Annotations/{stems[file]}.xml", _annotation(file, sample)
    sets = {
        role: [file for file, sample in contents.samples.items() if sample.role == role]
        for role in ROLES
    }
    for name, files in (*sets.items(), *((part.name, part.files) for part in contents.parts)):
        if files:
            yield f"ImageSets/Main/{name}.txt", lines(stems[file] for file in files)


def _annotation(file: str, sample: Sample) -> bytes:
    root = Element("annotation")
    _fill(root, folder="JPEGImages", filename=file.rpartition("/")[2])
    _fill(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
    for each in boxes(sample):
        element = SubElement(root, "object")
        _fill(element, name=each.label, pose="Unspecified", truncated=0, difficult=int(each.crowd))
        x0, y0, x1, y1 = map(number, each.box)
        _fill(SubElement(element, "bndbox"), xmin=x0, ymin=y0, xmax=x1, ymax=y1)
    indent(root)
    return tostring(root, "unicode").encode()


def _fill(parent: Element, **values: object) -> None:
    for tag, value in values.items():
        SubElement(parent, tag).text = str(value)
