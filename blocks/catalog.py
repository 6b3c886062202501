"""What a source offers, listed before any of it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

SHARD_SECONDS = 30
"""The length of speech whose size is 1."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """One utterance. A source subclasses this to add what it needs to produce it."""

    id: str
    size: float
    """Its share of a shard: the runner groups items until their sizes add up to one."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The labels by which results can be split, such as the speaker."""


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """The utterances to learn from, and those to measure on."""

    train: Sequence[Item]
    test: Sequence[Item]
    digest: str = ""
    """The digest of the data. Without one, all files under the Path parameters are read."""
    name: str = ""
    """What the results call the test set, such as "the test split of fsdd"."""
    words: int | None = None
    """The number of words in the test set, if it has transcripts."""
    item_name: str = "utterance"
    """What the results call one item."""
    notes: tuple[str, ...] = ()
    """These are shown with every result."""
    synthetic: bool = False
    """The speech is not real, and every output says so."""
    synthetic_training: bool | None = None
    """Whether the training speech is synthetic, where it differs from the test speech in that."""

    @property
    def mixed(self) -> bool:
        """Whether one of the training and the test speech is synthetic, and the other is not."""
        return self.synthetic_training not in (None, self.synthetic)
