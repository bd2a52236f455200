"""Rows of eight float32 lanes as Numba values, for the Gibbs kernels.

Numba will not vectorise a running sum or a search by itself. These are plain LLVM vector
operations, which compile for any CPU. Nothing is fused or reordered, so every CPU gets the same bits.

A value may hold the rows of C chains, laid out (8, C). Every operation then treats each chain's row
as it would treat that row alone. Offsets count elements of a contiguous array, and are not checked.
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

_INT, _FLOAT = ir.IntType(32), ir.FloatType()


class Lanes(types.Type):
    def __init__(self, chains: int) -> None:
        super().__init__(f"float32x{WIDTH}x{chains}")
        self.chains = chains

    def __len__(self) -> int:
        return self.chains


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, ir.VectorType(_FLOAT, WIDTH * kind.chains))


class _Emitter:
    """LLVM's builder, for values of so many chains."""

    def __init__(self, builder: Any, chains: int) -> None:
        self.builder, self.chains = builder, chains
        self.floats = ir.VectorType(_FLOAT, WIDTH * chains)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def address(self, array: Any, offset: Any, lanes: int = WIDTH) -> Any:
        vector = ir.VectorType(array.type.pointee, lanes * self.chains)
        return self.bitcast(self.gep(array, [offset]), vector.as_pointer())

    def pick(self, values: Any, lanes: list[int | None]) -> Any:
        """These lanes of every chain; None stands for zero."""
        size, chains = values.type.count, self.chains
        order = [size if lane is None else lane * chains + c for lane in lanes for c in range(chains)]
        return self.shuffle_vector(values, values.type(None), ir.VectorType(_INT, len(order))(order))

    def spread(self, value: Any) -> Any:
        if isinstance(value.type, ir.VectorType):
            return value
        empty, size = ir.VectorType(value.type, self.floats.count)(None), self.floats.count
        first = self.insert_element(empty, value, _INT(0))
        return self.shuffle_vector(first, empty, ir.VectorType(_INT, size)(None))

    def compare(self, how: str, values: Any, other: Any) -> Any:
        return self.fcmp_ordered(how, values, self.spread(other))

    def bits(self, flags: Any) -> Any:
        return self.zext(self.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))

    def sum(self, values: Any) -> Any:
        for distance in (4, 2, 1):
            values = self.fadd(values, self.pick(values, [lane ^ distance for lane in range(WIDTH)]))
        return values


def _instruction(result: Any = Lanes) -> Callable[[Callable[..., Any]], Any]:
    """Turn ``emit(emitter, *operands)`` into a function that kernels call. Arrays arrive as pointers.

    The number of chains is that of a lanes operand, or the length of a tuple operand, or else one.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def typed(_context: Any, *kinds: Any) -> Any:
            chains = next((len(kind) for kind in kinds if isinstance(kind, Lanes | types.BaseTuple)), 1)

            def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
                operands = []
                for kind, value in zip(kinds, cgutils.unpack_tuple(builder, arguments[0]), strict=True):
                    if isinstance(kind, types.Array):
                        value = context.make_array(kind)(context, builder, value).data
                    elif isinstance(kind, types.Number):
                        common = types.int64 if isinstance(kind, types.Integer) else types.float32
                        value = context.cast(builder, value, kind, common)
                    operands.append(value)
                emitted = emit(_Emitter(builder, chains), *operands)
                return context.get_dummy_value() if result is types.none else emitted

            returned = Lanes(chains) if result is Lanes else result
            return returned(types.StarArgTuple.from_types(kinds)), generate

        typed.__doc__ = emit.__doc__
        return intrinsic(typed)

    return define


@_instruction()
def fill(emit: Any, value: Any, chains: Any = None) -> Any:
    return emit.spread(value)


@_instruction()
def load(emit: Any, array: Any, offset: Any, chains: Any = None) -> Any:
    return emit.load(emit.address(array, offset), align=4)


@_instruction(types.none)
def store(emit: Any, array: Any, offset: Any, values: Any) -> None:
    emit.store(values, emit.address(array, offset), align=4)


@_instruction()
def load_each(emit: Any, array: Any, offset: Any, chains: Any) -> Any:
    """One number for each chain, in all of its lanes."""
    values = emit.load(emit.address(array, offset, 1), align=2)
    if values.type.element != _FLOAT:
        values = emit.uitofp(values, ir.VectorType(_FLOAT, emit.chains))
    return emit.pick(values, [0] * WIDTH)


@_instruction(types.none)
def store_each(emit: Any, array: Any, offset: Any, values: Any) -> None:
    """Each chain's first lane, into an array of integers."""
    address = emit.address(array, offset, 1)
    emit.store(emit.fptoui(emit.pick(values, [0]), address.type.pointee), address, align=2)


@_instruction()
def gather(emit: Any, array: Any, indices: Any, offset: Any, skipped: Any) -> Any:
    """``array[indices[offset : offset + 8]]``, with zero where the index is ``skipped``."""
    values = emit.floats(None)
    for lane in range(WIDTH):
        index = emit.load(emit.gep(indices, [emit.add(offset, offset.type(lane))]))
        value = emit.load(emit.gep(array, [emit.zext(index, offset.type)]))
        values = emit.insert_element(values, value, _INT(lane))
    listed = emit.load(emit.address(indices, offset), align=4)
    wanted = emit.icmp_signed("!=", listed, emit.spread(emit.trunc(skipped, _INT)))
    return emit.select(wanted, values, emit.floats(None))


@_instruction()
def add_where_equal(emit: Any, values: Any, step: Any, a: Any, b: Any) -> Any:
    return emit.select(emit.compare("==", a, b), emit.fadd(values, emit.spread(step)), values)


@_instruction()
def where_equal(emit: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return emit.select(emit.compare("==", a, b), then, otherwise)


@_instruction()
def add_one_up_to(emit: Any, counts: Any, values: Any, limit: Any) -> Any:
    return emit.select(emit.compare("<=", values, limit), emit.fadd(counts, emit.spread(_FLOAT(1))), counts)


@_instruction()
def at_most(emit: Any, values: Any, limit: Any) -> Any:
    return emit.select(emit.compare("<", values, limit), values, emit.spread(limit))


@_instruction(types.boolean)
def all_negative(emit: Any, values: Any) -> Any:
    """Whether every chain's first lane is."""
    others = emit.bits(emit.compare(">=", emit.pick(values, [0]), emit.pick(emit.floats(None), [0])))
    return emit.icmp_signed("==", others, others.type(0))


@_instruction()
def cumulative(emit: Any, values: Any) -> Any:
    o = None
    for lanes in ([o, 0, 1, 2, o, 4, 5, 6], [o, o, 0, 1, o, o, 4, 5], [o, o, o, o, 3, 3, 3, 3]):
        moved = emit.pick(values, lanes)
        values = emit.fadd(values, moved, flags=("nsz",))
    return values


@_instruction()
def summed(emit: Any, values: Any) -> Any:
    """Each chain's sum, in all of its lanes."""
    return emit.sum(values)


@_instruction(types.float32)
def total(emit: Any, values: Any) -> Any:
    return emit.extract_element(emit.sum(values), _INT(0))


@_instruction()
def shifted(emit: Any, values: Any) -> Any:
    """Each lane's left neighbour, with zero in the first."""
    return emit.pick(values, [None, *range(WIDTH - 1)])


@_instruction(types.float32)
def last(emit: Any, values: Any) -> Any:
    return emit.extract_element(values, _INT(WIDTH - 1))


@_instruction(types.int64)
def count_up_to(emit: Any, values: Any, limit: Any) -> Any:
    """How many lanes are at most ``limit``."""
    return emit.ctpop(emit.bits(emit.compare("<=", values, limit)))


@_instruction(types.int64)
def find(emit: Any, array: Any, offset: Any, wanted: Any) -> Any:
    """The first of eight 32-bit integers that equals ``wanted``; 64 if none does."""
    found = emit.load(emit.address(array, offset), align=4)
    equal = emit.icmp_signed("==", found, emit.spread(emit.trunc(wanted, _INT)))
    return emit.cttz(emit.bits(equal), ir.IntType(1)(0))


@_instruction(types.int64)
def lowest_bit(emit: Any, bits: Any) -> Any:
    return emit.cttz(bits, ir.IntType(1)(0))


@_instruction(types.none)
def prefetch(emit: Any, array: Any, offset: Any) -> None:
    address = emit.bitcast(emit.gep(array, [offset]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    hint = cgutils.get_or_insert_function(emit.module, kind, "llvm.prefetch.p0")
    emit.call(hint, [address, _INT(0), _INT(3), _INT(1)])


def _allow(symbol: Any, opcode: str) -> None:
    apply = _instruction()(lambda emit, a, b: getattr(emit, opcode)(a, emit.spread(b)))

    @overload(symbol, inline="always")
    def _(a: Any, b: Any) -> Any:
        def implementation(a: Any, b: Any) -> Any:
            return apply(a, b)

        return implementation if isinstance(a, Lanes) else None


_allow(operator.add, "fadd")
_allow(operator.sub, "fsub")
_allow(operator.mul, "fmul")
_allow(operator.truediv, "fdiv")


def aligned_zeros(size: int, dtype: type = np.float32) -> np.ndarray:
    """32-bit zeros that start on a cache line."""
    memory: np.ndarray = np.zeros(size + 16, dtype)
    return memory[-memory.ctypes.data % 64 // 4 :][:size]


@inlined
def uniform(key: np.uint64, counter: int) -> np.float32:
    """The counter-th number in [0, 1) of a SplitMix64 stream."""
    x = key + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.float32(np.int32(x >> uint64(40))) * np.float32(2.0**-24)
