"""The kinds of block. Fields are a block's parameters, and annotations are its ports."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict

from .catalog import Catalog, Item
from .clock import call_untimed
from .layout import Layout
from .streams import Stream, View

Progress = Callable[[range], Iterable[int]]
"""Wraps a training loop so that the user sees it advance: `for _ in progress(range(20))`."""


class Block(BaseModel):
    """One stage: `process` maps a batch of utterances on its input ports to its outputs.

    Arguments annotated with a stream type are ports. `process` may also ask for `rng`, a NumPy
    generator, and for `model`, which is what `fit` returned. `fit` makes the block a learner: it
    takes training streams, and may ask for `rng` and `progress`. Several outputs are returned
    as a NamedTuple. Something costly to load belongs in a `functools.cached_property`.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True, protected_namespaces=()
    )

    fit_ignores: ClassVar[tuple[str, ...]] = ()
    """Parameters that only `process` reads, so that changing one does not train again."""

    fit_needs_channel: ClassVar[bool] = False
    """`fit` learns from what a channel does, so a graph's `train` must switch one on."""

    keeps_layout: ClassVar[bool] = False
    """The output has the period, width and kind of the first input."""

    if TYPE_CHECKING:
        # Each block has its own signatures: they are its ports.
        process: ClassVar[Callable[..., Any]]
        fit: ClassVar[Callable[..., Any]]

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        # What a block loads once in each worker is no part of its node's time.
        for attribute in vars(cls).values():
            if isinstance(attribute, cached_property):
                attribute.func = partial(call_untimed, attribute.func)

    def layout(self, inputs: dict[str, Layout]) -> Layout | tuple[Layout, ...]:
        """Say what is known of the output, given each port's layout, or raise BadInput.

        A block with several outputs returns a tuple with a layout for each, or one for all.
        """
        return next(iter(inputs.values()), {}) if self.keeps_layout else {}

    def output_type(self, declared: type, inputs: dict[str, type[Stream]]) -> type:
        """The type of an output. One declared as any Stream is of the first input's type."""
        return next(iter(inputs.values())) if declared is Stream and inputs else declared

    @classmethod
    def is_built_in(cls) -> bool:
        """Tell whether this is one of Fadeline's own blocks, and not a plugin's."""
        return cls.__module__.startswith("fadeline.blocks.")

    @property
    def learns(self) -> bool:
        """Whether it is trained. If some parameters need no model, `process` then gets None."""
        return hasattr(self, "fit")

    @property
    def fit_seconds(self) -> float | None:
        """The speech that `fit` is to get, if not the whole training split.

        A longer split is sampled, and a shorter one crosses the graph again with fresh noise.
        """
        return None

    def pinned_copy(self) -> Self:
        """Return the block with all that its parameters leave open decided, such as a revision.

        A run asks this before any other work, and is keyed and recorded by the answer.
        """
        return self

    def worker_memory(self) -> dict[str, int]:
        """Return the bytes that each worker needs for what the block loads, by what that is."""
        return {}

    def notes(self, model: Any, test: Sequence[Item]) -> list[str]:
        """Say what a reader of the results must know, given any model and the test set."""
        return []

    def unloaded(self) -> Self:
        """Return an equal block that has loaded nothing yet."""
        block = type(self).__new__(type(self))
        block.__setstate__(self.__getstate__())
        return block

    def __getstate__(self) -> dict[Any, Any]:
        # What a cached_property loaded stays in its own process.
        parameters = {name: getattr(self, name) for name in type(self).model_fields}
        return super().__getstate__() | {"__dict__": parameters}


class Channel(Block):
    """A block that does harm, and is therefore switched off while others learn.

    Switched off, it passes its first input on: as it is or, if the output has another type, as
    `Stream.delivered` gives it. A channel for which neither is right defines `noiseless`, which
    takes the input streams in order. If that is a static method, all points share its result.
    """

    keeps_layout = True

    if TYPE_CHECKING:
        noiseless: ClassVar[Callable[..., Any]]


class Metric(Block):
    """A block whose `process` returns Counts. Metrics are a graph's outputs."""

    better_when: ClassVar[Literal["lower", "higher"] | None] = None
    """Which way its main figure improves. For an error rate or an accuracy, that is known."""

    def utterance_view(self, *streams: Any, **ports: Any) -> View:
        """Say how the report is to show one utterance's errors, given the stream on each port."""
        return View()


class Source(Block):
    """A block with no input port: `process` takes `items`, some of its catalog's utterances."""

    def catalog(self) -> Catalog:
        """List the utterances, and raise BadInput for any that cannot be had."""
        raise NotImplementedError(f"{type(self).__name__} must define catalog()")

    def require_training_data(self) -> None:
        """Raise BadInput if the parameters leave nothing to learn from. `check` asks this."""
