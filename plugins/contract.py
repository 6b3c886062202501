"""What the runner takes for granted about every block, as a check to call from pytest."""

import itertools
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from fadeline.blocks import Audio, BadInput, Block, Counts, Features, Losable, Source, Stream, Tally
from fadeline.blocks.arrays import pack, unpack
from fadeline.blocks.ports import Signature, ports_of

from .samples import picked, samples

Streams = dict[str, Stream]
Process = Callable[[Any], dict[str, Any]]
"""From a block's inputs, or a source's items, to its outputs by name."""


def check_block(block: Block, **inputs: Stream) -> None:
    """Raise AssertionError, with the rule that is broken, unless the block keeps its contract.

    Each port is given a sample of synthetic speech, unless `inputs` has a stream of three or more
    utterances for it. A block that learns is first trained on the same.
    """
    if isinstance(block, Source):
        items = list(block.catalog().test[:3])
        _check_source(block, _processor(block, None), items)
        return
    streams, process = accepted(block, inputs)
    before = _flat(streams)
    first = _flat(process(streams))
    process({port: picked(stream, [1]) for port, stream in streams.items()})
    _require(_same(first, _flat(process(streams))), "gives other results with the same seed")
    _require(_same(before, _flat(streams)), "changes its inputs")

    _check_apart(block, process, streams)
    for port, stream in streams.items():
        if isinstance(stream, Losable) and type(stream.lose(stream.position < 0)) is type(stream):
            # Concealers reach furthest where an utterance starts or ends with a loss.
            from_end = stream.spread(stream.lengths) - stream.position
            ends = np.minimum(stream.position, from_end) <= len(stream) // 100
            for case, lost in ("a partly", ends), ("a wholly", ends | True):
                lost = lost & stream.spread(np.arange(3) == 1)
                if _survives(
                    process, harmed := streams | {port: stream.lose(lost)}, f"{case} lost"
                ):
                    _check_apart(block, process, harmed)
    for lengths in ([10**9, 0, 10**9], [0, 10**9, 0], [0, 0, 0]):
        empty = {port: picked(stream, [0, 1, 2], lengths) for port, stream in streams.items()}
        _survives(process, empty, "an empty")


def _check_apart(block: Block, process: Process, streams: Streams) -> None:
    """The middle utterance between two others, between two more of the same shape, and alone."""
    outputs = [process({p: _between(s, u) for p, s in streams.items()}) for u in (0, 2)]
    leak = "lets one utterance's result depend on the others in its batch"
    _require(_close(*(_utterance(each, 1) for each in outputs)), leak)
    if "rng" not in ports_of(type(block)).process.needs.values():
        alone = process({port: picked(stream, [1]) for port, stream in streams.items()})
        _require(_close(_utterance(alone, 0), _utterance(outputs[0], 1)), leak)


def _check_source(block: Source, process: Process, items: list[Any]) -> None:
    first = process(items)
    _require(_same(_flat(first), _flat(process(items))), "gives other results with the same seed")
    if "rng" not in ports_of(type(block)).process.needs.values():
        last = _utterance(first, len(items) - 1)
        _require(_close(last, _utterance(process(items[-1:]), 0)), "lets items affect each other")


def accepted(block: Block, given: Streams) -> tuple[Streams, Process]:
    """The first samples that the block does not refuse, and the block ready to process them."""
    ports, choices = ports_of(type(block)), {}
    for port, kinds in ports.inputs.items():
        choices[port] = [given[port]] if port in given else []
        choices[port] = choices[port] or [s for s in samples() if isinstance(s, kinds)]
    refusals = ["there is none of the type of one of its ports"]
    for combination in itertools.product(*choices.values()):
        streams = dict(zip(choices, combination, strict=True))
        try:
            block.layout({port: stream.layout() for port, stream in streams.items()})
            process = _processor(block, _model(block, ports.fit, streams) if ports.fit else None)
            streams = {port: picked(streams[port], [0, 1, 2]) for port in ports.process.ports}
            process(streams)
            return streams, process
        except BadInput as refusal:
            refusals.append(str(refusal))
        except ValueError as error:
            _require("read-only" not in str(error), "changes its inputs: copy them first")
            raise
    raise AssertionError(f"No sample suits the block ({refusals[-1]}). Pass one as PORT=stream.")


def _model(block: Block, fit: Signature, streams: Streams) -> Any:
    """As it comes back from the cache."""
    packed = []
    for _ in range(2):
        offers = {"rng": np.random.default_rng(0), "progress": iter}
        arguments = {port: _clean(streams[port]) for port in fit.ports}
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = block.fit(**arguments, **{k: offers[v] for k, v in fit.needs.items()})
        packed.append(_flat(model))
    _require(_same(*packed), "learns another model with the same seed")
    outline, arrays = packed[0]
    for array in arrays:
        array.flags.writeable = False
    return unpack(outline, arrays, fit.returns)


def _processor(block: Block, model: Any) -> Process:
    ports = ports_of(type(block))

    def process(given: Any) -> dict[str, Any]:
        streams = {} if isinstance(block, Source) else given
        offers = {"rng": np.random.default_rng(1), "model": model, "items": given}
        result = block.process(**streams, **{k: offers[v] for k, v in ports.process.needs.items()})
        outputs = dict(zip(ports.outputs, [result] if "" in ports.outputs else result, strict=True))
        ids = next(iter(streams.values())).ids if streams else tuple(item.id for item in given)
        foretold = block.layout({port: stream.layout() for port, stream in streams.items()})
        for name, output in outputs.items():
            kind = block.output_type(ports.outputs[name], {p: type(s) for p, s in streams.items()})
            _require(
                isinstance(output, kind), f"returns {type(output).__name__}, not {kind.__name__}"
            )
            if isinstance(output, Stream):
                _require(output.ids == ids, "does not return the utterances that it was given")
                wrong = [k for k, fact in output.layout().items() if foretold.get(k, fact) != fact]
                _require(not wrong, f"foretells another {' and '.join(wrong)} in its layout")
        rows = [vars(o) if isinstance(o, Stream) else o.tallies for o in outputs.values()]
        own = [v for r in rows for v in r.values() if isinstance(v, np.ndarray | Tally)]
        numbers = [array for array in _flat(own)[1] if array.dtype.kind == "f"]
        _require(all(np.isfinite(array).all() for array in numbers), "returns NaN or infinity")
        return outputs

    return process


def _survives(process: Process, streams: Streams, case: str) -> bool:
    """False if the block refuses losses, which it may."""
    try:
        process(streams)
    except Exception as error:
        if not ("lost" in case and isinstance(error, BadInput)):
            raise AssertionError(f"The block fails on {case} utterance: {error}") from error
        return False
    return True


def _between(stream: Stream, other: int) -> Stream:
    lengths = [length := int(stream.lengths[[0, 2]].min()), int(stream.lengths[1]), length]
    first, last = (picked(stream, [u, 1, u], lengths) for u in (0, 2))
    chosen = last if other else first
    # With the same losses in both, a block draws as many random numbers for each.
    if isinstance(chosen, Audio | Features):
        return chosen.replace(missing=vars(first)["missing"] | vars(last)["missing"])
    return chosen


def _clean(stream: Stream) -> Stream:
    """A sample before its losses, since channels are off in training."""
    alike = [s for s in samples() if type(s) is type(stream) and s.layout() == stream.layout()]
    return alike[-1] if any(s is stream for s in alike) else stream


def _utterance(outputs: dict[str, Any], u: int) -> list[np.ndarray]:
    parts = [
        [np.array([t.total[u], t.n[u]]) for t in output.tallies.values()]
        if isinstance(output, Counts)
        else picked(output, [u])
        for output in outputs.values()
    ]
    return _flat(parts)[1]


def _flat(value: Any) -> tuple[Any, list[np.ndarray]]:
    if isinstance(value, dict):
        value = {k: v.tallies if isinstance(v, Counts) else v for k, v in value.items()}
    arrays: list[np.ndarray] = []
    return pack(value, arrays), [array.copy() for array in arrays]


def _same(a: tuple[Any, list[np.ndarray]], b: tuple[Any, list[np.ndarray]]) -> bool:
    return a[0] == b[0] and all(x.tobytes() == y.tobytes() for x, y in zip(a[1], b[1], strict=True))


def _close(a: list[np.ndarray], b: list[np.ndarray]) -> bool:
    """Rounding may depend on the size of a batch."""
    return all(
        x.shape == y.shape
        and (np.allclose(x, y, 1e-3, 1e-4) if x.dtype.kind == "f" else (x == y).all())
        for x, y in zip(a, b, strict=True)
    )


def _require(kept: bool, broken: str) -> None:
    if not kept:
        raise AssertionError(f"The block {broken}.")
