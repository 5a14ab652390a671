"""Named tuples of arrays with a row per run: taking one run's row, in a kernel or in Python, and listing the arrays."""

import operator
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from rlsim.core.arrays import Record

Nested = TypeVar("Nested")


def row(nested: Nested, index: int) -> Nested:
    """The same named tuples, with each array replaced by its row `index`. An array of one row is shared by all."""
    if isinstance(nested, np.ndarray):
        rows = nested.view(np.recarray) if nested.dtype.names else nested
        return rows[min(index, len(rows) - 1)]  # type: ignore[no-any-return]
    return type(nested)(*(row(part, index) for part in nested))  # type: ignore[attr-defined]


def put_record(records: Record, index: int, record: Record) -> None:
    """`records[index] = record`, which numba would compile as a copy of one byte at a time."""
    records[index] = record


def named_arrays(nested: Any, name: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Each array in some named tuples, with its dotted name."""
    if isinstance(nested, np.ndarray):
        yield name, nested
    else:
        for field, part in zip(nested._fields, nested, strict=True):
            yield from named_arrays(part, f"{name}.{field}" if name else field)


class _Row(types.NamedTuple):  # type: ignore[misc]
    """The type of a row in compiled code."""

    name: str

    def __init__(self, parts: Any, named_tuple: type) -> None:
        super().__init__(parts, named_tuple)
        self.name = f"row of {self.name}"


@register_model(_Row)
class _RowModel(models.TupleModel):  # type: ignore[misc]
    """A rule is handed a row as one value. numba would take it apart into hundreds of numbers and put it together
    again at every call, which is most of the code that it has to compile."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def _row_type(nested: Any) -> Any:
    if isinstance(nested, types.Array):
        return nested.dtype if nested.ndim == 1 else nested.copy(ndim=nested.ndim - 1)
    return _Row([_row_type(part) for part in nested], nested.instance_class)


def _generate_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Compiled code cannot loop over a tuple of mixed types, so the loop runs here, as the code is generated."""
    nested, index = arguments

    def take(kind: Any, value: Any) -> Any:
        if not isinstance(kind, types.Array):
            parts = [take(part, builder.extract_value(value, place)) for place, part in enumerate(kind)]
            return context.make_tuple(builder, _row_type(kind), parts)
        rows = builder.extract_value(context.make_array(kind)(context, builder, value).shape, 0)
        chosen = builder.select(builder.icmp_signed("<", index, rows), index, rows.type(0))
        return context.get_function(operator.getitem, _row_type(kind)(kind, types.uintp))(builder, (value, chosen))

    return take(signature.args[0], nested)


def _generate_put(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    (records, index, record), (kind, index_kind, record_kind) = arguments, signature.args
    place = context.get_function(operator.getitem, record_kind(kind, index_kind))(builder, (records, index))
    cgutils.raw_memmove(builder, place, record, context.get_constant(types.intp, 1), record_kind.size)


type_callable(put_record)(lambda _: lambda records, index, record: types.none if records.dtype == record else None)
lower_builtin(put_record, types.Array, types.Integer, types.Record)(_generate_put)
type_callable(row)(lambda _: lambda nested, index: _row_type(nested)(nested, types.intp))
lower_builtin(row, types.BaseTuple, types.intp)(_generate_row)
