"""Dynamic features, computed at the receiver from what arrived."""

from pydantic import Field

from ..block import Block
from ..layout import Layout
from ..mathematics.derivatives import Rule, layout_with_derivatives, with_derivatives
from ..streams import Features


class Deltas(Block):
    """Append derivatives, computed from the frames that arrived or from the concealed ones too.

    Derivatives by regression come from Furui, "Speaker-independent isolated word recognition using
    dynamic features of speech spectrum". The treatment of lost frames is that of section 4.3 of
    Bernard and Alwan, "Channel noise robustness for low-bitrate remote speech recognition".

    A derivative is the least-squares slope through the received frames within `width` of this
    one, so it is one-sided next to a missing frame. With fewer than two such frames, or on a
    frame that has no weight itself, its weight is zero. The rule `good-bad` also gives it weight
    zero from two consecutive lost frames until two consecutive frames arrive.

    Above width 1, a slope through only some of its frames is trusted less: its weight is the
    standard error that all of them would give, divided by its own standard error.

    The rule `filled` is the ordinary one. It also uses the frames that a concealer has filled in,
    and a slope has the mean weight of its frames.

    Example:

        >>> import numpy as np
        >>> from fadeline.blocks import Features
        >>> from fadeline.blocks.transforms import Deltas
        >>> sent = Features.of(("a",), np.array([0, 4]), np.c_[[0, 1, 4, 9]], 0.01, "plp")
        >>> Deltas(order=1).process(sent).values[:, 1].tolist()
        [1.0, 2.0, 4.0, 5.0]
        >>> arrived = sent.lose(np.array([False, False, False, True]))
        >>> Deltas(order=1).process(arrived).values[:, 1].tolist()
        [1.0, 2.0, 3.0, 0.0]
    """

    width: int = Field(
        1, ge=1, le=50, description="The number of frames on each side that a derivative uses."
    )
    order: int = Field(
        2,
        ge=1,
        le=3,
        description="The highest derivative: 1 gives slopes, and 2 gives accelerations too.",
    )
    rule: Rule = Field(
        "good-bad", description="The rule that decides which frames a derivative uses."
    )

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        return layout_with_derivatives(inputs["features"], self.order)

    def process(self, features: Features) -> Features:
        return with_derivatives(features, self.width, self.order, self.rule)
