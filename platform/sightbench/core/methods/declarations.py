"""What a method has learned from, beside a board's training images. Only its author can say."""

from typing import Annotated

import msgspec

from sightbench.core.options import about


class Declaration(msgspec.Struct, frozen=True):
    pretrained: Annotated[
        bool,
        about("It is pretrained", "It starts from weights that were learned on other data."),
    ] = False
    extra_data: Annotated[
        bool,
        about("It uses extra data", "It trains on images or labels that the board does not give."),
    ] = False

    def __or__(self, other: "Declaration") -> "Declaration":
        return Declaration(self.pretrained or other.pretrained, self.extra_data or other.extra_data)


NOTHING = Declaration()
