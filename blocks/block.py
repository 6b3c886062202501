"""The kinds of block. Fields are a block's parameters, and annotations are its ports."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ConfigDict

from .catalog import Catalog
from .layout import Layout
from .streams import Stream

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

    keeps_layout: ClassVar[bool] = False
    """The output has the period, width and kind of the first input."""

    if TYPE_CHECKING:
        # Each block has its own signatures: they are its ports.
        process: ClassVar[Callable[..., Any]]
        fit: ClassVar[Callable[..., Any]]

    def layout(self, inputs: dict[str, Layout]) -> Layout:
        """What is known of the output, given each port's layout. Raises BadInput on a misfit."""
        return next(iter(inputs.values()), {}) if self.keeps_layout else {}

    def output_type(self, declared: type, inputs: dict[str, type[Stream]]) -> type:
        """The type of an output. One declared as any Stream is of the first input's type."""
        return next(iter(inputs.values())) if declared is Stream and inputs else declared

    def __getstate__(self) -> dict[Any, Any]:
        # What a cached_property loaded stays in its own process.
        parameters = {name: getattr(self, name) for name in type(self).model_fields}
        return super().__getstate__() | {"__dict__": parameters}


class Channel(Block):
    """A block that does harm, and is therefore switched off while others learn."""

    keeps_layout = True

    @staticmethod
    def noiseless(stream: Any, *others: Any) -> Any:
        """What arrives when nothing goes wrong. As a static method it is shared by all points."""
        return stream


class Metric(Block):
    """A block whose `process` returns Counts. Metrics are a graph's outputs."""


class Source(Block):
    """A block with no input port: `process` takes `items`, some of its catalog's utterances."""

    def catalog(self) -> Catalog:
        """List the utterances, and raise BadInput for any that cannot be had."""
        raise NotImplementedError(f"{type(self).__name__} must define catalog()")
