"""A Numba type of 32 numbers, which lets a kernel work on 32 blocks, frames or clusters at once.

The numbers are int16 or float32. LLVM compiles each operation to the widest vector instructions
that the processor has. A plain number among the operands stands for itself in every lane. Sums of
int16 wrap around, so a kernel must keep its numbers in range. A comparison gives a uint32 with one
bit for each lane.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    register_model,
    type_callable,
)

LANES = 32
NEGLIGIBLE = -16.0
"""The x below which `exp` gives 0. Beside a term of 1, e^x is then lost in a float32 sum."""

_CACHE_LINE = 64  # bytes


def rows_of_lanes(*shape: int, dtype: type = np.int16) -> np.ndarray:
    """Return zeros, (*shape, LANES), in which each row starts a line of the cache."""
    size = np.prod(shape) * LANES * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(*shape, LANES)


def in_lanes(values: np.ndarray, padding: float = 0.0) -> np.ndarray:
    """Return (n, ...) values in groups of 32, as (groups, ..., LANES) float32."""
    (whole, rest), shape = divmod(len(values), LANES), values.shape[1:]
    groups = rows_of_lanes(whole + (rest > 0), *shape, dtype=np.float32)
    by_lane = np.moveaxis(groups, -1, 1)
    by_lane[:whole] = values[: whole * LANES].reshape(whole, LANES, *shape)
    by_lane[whole:, :rest], by_lane[whole:, rest:] = values[whole * LANES :], padding
    return groups


def _vector(element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, LANES)


class _LanesType(types.Type):
    def __init__(self, number: types.Number) -> None:
        super().__init__(f"Lanes of {number}")
        self.number = number

    def can_convert_from(self, _: Any, other: types.Type) -> Conversion | None:
        return Conversion.unsafe if isinstance(other, types.Number) else None


_shorts, _floats = _LanesType(types.int16), _LanesType(types.float32)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, _vector(manager.lookup(kind.number).get_value_type()))


@lower_cast(types.Number, _LanesType)
def _broadcast(context: Any, builder: Any, given: Any, kind: _LanesType, number: Any) -> Any:
    number = context.cast(builder, number, given, kind.number)
    first = builder.insert_element(_vector(number.type)(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _vector(ir.IntType(32))(None))


@intrinsic
def filled(_: Any, number: Any) -> Any:
    """Return one number in every lane: int16 for an integer, and otherwise float32."""
    kind = _shorts if isinstance(number, types.Integer) else _floats
    return kind(kind), lambda _, __, ___, arguments: arguments[0]


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return a pointer to the row of an array that an integer or a tuple of them picks."""
    kind, place = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    indices = [(arguments[1], place)]
    if isinstance(place, types.BaseTuple):
        indices = list(zip(cgutils.unpack_tuple(builder, arguments[1]), place, strict=True))
    *sizes, _ = cgutils.unpack_tuple(builder, array.shape)
    row = context.get_constant(types.intp, 0)
    for size, (given, its_type) in zip(sizes, indices, strict=True):
        index = context.cast(builder, given, its_type, types.intp)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, index, size)
        row = builder.add(builder.mul(row, size), index)
    rows = _vector(context.get_value_type(kind.dtype)).as_pointer()
    return builder.gep(builder.bitcast(array.data, rows), [row])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Return array[row], where the array is contiguous and its last axis has LANES numbers."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, signature, arguments), align=2)

    return (_LanesType(array.dtype)(array, row), code) if array.layout == "C" else None


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    """Write one row of such an array."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _row(context, builder, signature, arguments), align=2)

    return (types.void(array, row, _LanesType(array.dtype)), code) if array.layout == "C" else None


def _define(function: Any, build: Callable[..., Any], signature: Any) -> None:
    """Let kernels call a function, whose instructions `build` makes, on one type of lanes."""
    kind = signature.args[-1]

    def typer(*given: Any) -> Any:
        return signature if kind in given else None

    # Numba takes the number of arguments from the signature of the function that types a call.
    typers = [lambda a: typer(a), lambda a, b: typer(a, b), lambda a, b, c: typer(a, b, c)]
    type_callable(function)(lambda _: typers[len(signature.args) - 1])
    lower_builtin(function, *signature.args)(lambda _, builder, __, values: build(builder, *values))


def _operation(*signatures: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for kernels out of one that builds the instructions from its arguments."""

    def decorate(build: Callable[..., Any]) -> Any:
        def function(*_: Any) -> None:
            raise NotImplementedError("this runs only inside a kernel")

        function.__doc__ = build.__doc__
        for signature in signatures:
            _define(function, build, signature)
        return function

    return decorate


def _below(builder: Any, a: Any, b: Any) -> Any:
    is_whole = isinstance(a.type.element, ir.IntType)
    return builder.icmp_signed("<", a, b) if is_whole else builder.fcmp_ordered("<", a, b)


def _call(builder: Any, name: str, result: ir.Type, *arguments: Any) -> Any:
    """Call one of LLVM's own functions on float32 lanes, in any order and with no care for NaN."""
    kind = ir.FunctionType(result, [each.type for each in arguments])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, arguments, fastmath=("reassoc", "nnan"))


_on_shorts, _on_floats = _shorts(_shorts, _shorts), _floats(_floats, _floats)


@_operation(types.uint32(_shorts, _shorts), types.uint32(_floats, _floats))
def less(builder: Any, a: Any, b: Any) -> Any:
    """Return a bit for each lane in which a < b."""
    return builder.bitcast(_below(builder, a, b), ir.IntType(LANES))


@_operation(_shorts(types.uint32, _shorts, _shorts), _floats(types.uint32, _floats, _floats))
def where(builder: Any, flags: Any, a: Any, b: Any) -> Any:
    """Return a in the lanes whose bit is set, and b in the others."""
    return builder.select(builder.bitcast(flags, _vector(ir.IntType(1))), a, b)


@_operation(_on_shorts, _on_floats)
def least(builder: Any, a: Any, b: Any) -> Any:
    """Return the smaller number in each lane."""
    return builder.select(_below(builder, a, b), a, b)


@_operation(_on_shorts, _on_floats)
def greatest(builder: Any, a: Any, b: Any) -> Any:
    """Return the greater number in each lane."""
    return builder.select(_below(builder, b, a), a, b)


@_operation(_on_shorts)
def times_sign(builder: Any, a: Any, b: Any) -> Any:
    """Return -a in the lanes where b is negative, and a in the others."""
    return builder.select(_below(builder, b, b.type(None)), builder.neg(a), a)


@_operation(_on_shorts)
def scaled(builder: Any, a: Any, b: Any) -> Any:
    """Return a · b / 65536, with both taken as unsigned."""
    wide = _vector(ir.IntType(32))
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.lshr(product, wide([16] * LANES)), a.type)


@_operation(_floats(_floats))
def sqrt(builder: Any, a: Any) -> Any:
    """Return the square root in each lane."""
    return _call(builder, "sqrt", a.type, a)


@_operation(types.float32(_floats))
def sum_of(builder: Any, a: Any) -> Any:
    """Return the sum of all lanes."""
    return _call(builder, "vector.reduce.fadd", a.type.element, a.type.element(-0.0), a)


@_operation(types.float32(_floats))
def max_of(builder: Any, a: Any) -> Any:
    """Return the greatest number in any lane."""
    return _call(builder, "vector.reduce.fmax", a.type.element, a)


for _name in "add", "sub", "xor":
    for _operator in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_operator, getattr(ir.IRBuilder, _name), _on_shorts)

for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    # The flag lets a product and a sum become one instruction.
    _build = partial(getattr(ir.IRBuilder, _instruction), flags=("contract",))
    for _operator in getattr(operator, _name), getattr(operator, f"i{_name}"):
        _define(_operator, _build, _on_floats)


@njit
def exp(x: Any) -> Any:
    """Return e^x for x ≤ 0, to within 1e-5, as the 32nd power of a short series for e^(x / 32)."""
    z = x * (1 / 32)
    y = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24))))
    for _ in range(5):
        y *= y
    return where(less(NEGLIGIBLE, x), y, 0)
