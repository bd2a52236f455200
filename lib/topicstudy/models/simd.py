"""Eight float32 lanes as a Numba value, for the Gibbs kernels.

Numba will not vectorise a running sum or a search by itself. These are plain LLVM vector
operations, which compile for any CPU. Nothing is fused or reordered, so every CPU gets the same bits.
Offsets are in elements from the start of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types, uint64
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8

kernel = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always", error_model="numpy")

_INT = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(_INT, WIDTH)


class _LanesType(types.Type):
    pass


lanes = _LanesType("float32x8")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _instruction(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn ``emit(builder, *operands)`` into a function that kernels call. Arrays arrive as pointers."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = []
            for kind, value in zip(
                signature.args[0], cgutils.unpack_tuple(builder, arguments[0]), strict=True
            ):
                if isinstance(kind, types.Array):
                    value = context.make_array(kind)(context, builder, value).data
                elif isinstance(kind, types.Number):
                    common = types.int64 if isinstance(kind, types.Integer) else types.float32
                    value = context.cast(builder, value, kind, common)
                operands.append(value)
            emitted = emit(builder, *operands)
            return context.get_dummy_value() if result is types.none else emitted

        def typed(_context: Any, *operands: Any) -> Any:
            return result(types.StarArgTuple.from_types(operands)), generate

        typed.__doc__ = emit.__doc__
        return intrinsic(typed)

    return define


def _address(builder: Any, array: Any, offset: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(array, [offset]), vector.as_pointer())


def _shuffle(builder: Any, values: Any, order: list[int]) -> Any:
    """Rearrange lanes; an index of WIDTH stands for zero."""
    return builder.shuffle_vector(values, ir.Constant(values.type, None), ir.Constant(_INTS, order))


def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), None)
    return _shuffle(builder, builder.insert_element(empty, value, _INT(0)), [0] * WIDTH)


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(64))


@_instruction(lanes)
def fill(builder: Any, value: Any) -> Any:
    return _spread(builder, value)


@_instruction(lanes)
def load(builder: Any, array: Any, offset: Any) -> Any:
    return builder.load(_address(builder, array, offset, _FLOATS), align=4)


@_instruction(types.none)
def store(builder: Any, array: Any, offset: Any, values: Any) -> None:
    builder.store(values, _address(builder, array, offset, _FLOATS), align=4)


@_instruction(lanes)
def gather(builder: Any, array: Any, indices: Any, offset: Any) -> Any:
    """``array[indices[offset : offset + 8]]``"""
    values = ir.Constant(_FLOATS, None)
    for lane in range(WIDTH):
        index = builder.load(builder.gep(indices, [builder.add(offset, offset.type(lane))]))
        value = builder.load(builder.gep(array, [builder.zext(index, offset.type)]))
        values = builder.insert_element(values, value, _INT(lane))
    return values


@_instruction(lanes)
def ones_where(builder: Any, array: Any, offset: Any, wanted: Any) -> Any:
    """1 where eight 32-bit integers equal ``wanted``, else 0."""
    found = builder.load(_address(builder, array, offset, _INTS), align=4)
    equal = builder.icmp_signed("==", found, _spread(builder, builder.trunc(wanted, _INT)))
    return builder.uitofp(equal, _FLOATS)


@_instruction(lanes)
def cumulative(builder: Any, values: Any) -> Any:
    zero = WIDTH
    for order in ([zero, 0, 1, 2, zero, 4, 5, 6], [zero, zero, 0, 1, zero, zero, 4, 5], [zero] * 4 + [3] * 4):
        values = builder.fadd(values, _shuffle(builder, values, order))
    return values


@_instruction(types.float32)
def total(builder: Any, values: Any) -> Any:
    for distance in (4, 2, 1):
        values = builder.fadd(values, _shuffle(builder, values, [lane ^ distance for lane in range(WIDTH)]))
    return builder.extract_element(values, _INT(0))


@_instruction(lanes)
def shifted(builder: Any, values: Any) -> Any:
    """Each lane's left neighbour, with zero in the first."""
    return _shuffle(builder, values, [WIDTH, *range(WIDTH - 1)])


@_instruction(types.float32)
def last(builder: Any, values: Any) -> Any:
    return builder.extract_element(values, _INT(WIDTH - 1))


@_instruction(types.int64)
def count_up_to(builder: Any, values: Any, limit: Any) -> Any:
    """How many lanes are at most ``limit``."""
    return builder.ctpop(_bits(builder, builder.fcmp_ordered("<=", values, _spread(builder, limit))))


@_instruction(types.int64)
def first_equal(builder: Any, values: Any, wanted: Any) -> Any:
    """The first lane that equals ``wanted``; 64 if none does."""
    bits = _bits(builder, builder.fcmp_ordered("==", values, _spread(builder, wanted)))
    return builder.cttz(bits, ir.IntType(1)(0))


@_instruction(types.none)
def prefetch(builder: Any, array: Any, offset: Any) -> None:
    address = builder.bitcast(builder.gep(array, [offset]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, _INT(0), _INT(3), _INT(1)])


def _allow(symbol: Any, opcode: str) -> None:
    apply = _instruction(lanes)(lambda builder, a, b: getattr(builder, opcode)(a, _spread(builder, b)))

    @overload(symbol, inline="always")
    def _(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if a is lanes else None


_allow(operator.add, "fadd")
_allow(operator.sub, "fsub")
_allow(operator.mul, "fmul")
_allow(operator.truediv, "fdiv")


@inlined
def uniform(key: np.uint64, counter: int) -> np.float32:
    """The counter-th number in [0, 1) of a SplitMix64 stream."""
    x = key + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.float32(np.int32(x >> uint64(40))) * np.float32(2.0**-24)
