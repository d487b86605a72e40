"""Arrays for the fields of a component."""

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._fields import Entity


class Columns(tuple[NDArray[Any], ...]):
    """Has an array for each number field of a component, under the field's name.

    Assigning to a field writes into its array. It unpacks like a tuple, so `len` counts its fields.
    """

    __slots__ = ()
    _paths: tuple[str, ...] = ()

    def __repr__(self) -> str:
        fields = ", ".join(
            f"{path}={array!r}" for path, array in zip(self._paths, self, strict=True)
        )
        return f"{type(self).__name__}({fields})"

    def __bool__(self) -> bool:
        """True even for a tag, which tells it from the None of an absent component."""
        return True

    def _refuse_arithmetic(self, _other: object) -> NoReturn:
        # As a tuple it would grow, and the world would stay as it is.
        raise TypeError(f"do arithmetic on each field of {type(self).__name__}, not on all at once")

    __add__ = __mul__ = __rmul__ = _refuse_arithmetic

    def __reduce__(self) -> tuple[Any, ...]:
        return _columns_of, (type(self).__name__, list(self._paths), list(self))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


def fitted(values: ArrayLike, dtype: np.dtype[Any], shape: tuple[int, ...], name: str) -> Any:
    """The values as an array of that type and shape. No whole number may change on the way."""
    given = np.asarray(values)
    is_whole = dtype.kind in "iu" and given.dtype.kind in "iu"
    if given.size and not is_whole and not np.can_cast(given.dtype, dtype, "same_kind"):
        raise TypeError(f"{name} holds {dtype}, and cannot take {given.dtype}")
    if given.size and is_whole and not np.can_cast(given.dtype, dtype):
        bounds = np.iinfo(dtype)
        if int(given.min()) < bounds.min or int(given.max()) > bounds.max:
            raise OverflowError(f"{name} holds {dtype}, which some of the values do not fit")
    if given.shape != shape:
        try:
            given = np.broadcast_to(given, shape)
        except ValueError:
            raise ValueError(f"{name} needs the shape {shape}, not {given.shape}") from None
    return np.ascontiguousarray(given, dtype)


def handles(entities: ArrayLike) -> NDArray[np.uint64]:
    """A flat array from any list of entities."""
    if isinstance(entities, list | tuple):  # NumPy would take large ones for floats.
        entities = np.array([operator.index(one) for one in entities], np.uint64)
    given = np.asarray(entities)
    if given.ndim > 1:
        raise ValueError(f"entities must be in a flat array, not one of the shape {given.shape}")
    if given.dtype == bool:
        raise TypeError("entities cannot be a mask; index an array of entities with it")
    result: NDArray[np.uint64] = fitted(
        given, np.dtype(np.uint64), (given.size,), "a list of entities"
    )
    return result


def one_or_many(entities: Entity | ArrayLike) -> int | NDArray[np.uint64]:
    return (
        entities if isinstance(entities, Entity) and 0 <= entities < 1 << 64 else handles(entities)
    )


def _array_field(at: int, name: str) -> property:
    def assign(columns: Columns, values: ArrayLike) -> None:
        array = columns[at]
        if values is not array:  # It is the same one after `+=`.
            array[...] = fitted(values, array.dtype, array.shape, name)

    return property(operator.itemgetter(at), assign)


def _nested_field(places: list[int], nested: type[Columns]) -> property:
    return property(lambda columns: nested(columns[at] for at in places))


def columns_class(name: str, paths: list[str]) -> type[Columns]:
    """A subclass for the fields with those paths, such as "place.x"."""
    members: dict[str, object] = {"__slots__": (), "_paths": tuple(paths)}
    for head in dict.fromkeys(path.partition(".")[0] for path in paths):
        places = [at for at, path in enumerate(paths) if path.partition(".")[0] == head]
        if paths[places[0]] == head:
            members[head] = _array_field(places[0], f"{name}.{head}")
        else:
            rests = [paths[at].partition(".")[2] for at in places]
            members[head] = _nested_field(places, columns_class(f"{name}.{head}", rests))
    return type(name, (Columns,), members)


def _columns_of(name: str, paths: list[str], arrays: list[NDArray[Any]]) -> Columns:
    return columns_class(name, paths)(arrays)


def flattened(fields: Mapping[str, Any] | Columns, prefix: str = "") -> dict[str, Any]:
    """Turns {"place": {"x": 1}} into {"place.x": 1}. Columns may stand for such a dict."""
    if not isinstance(fields, Mapping | Columns):
        raise TypeError(f"arrays must come in a dict by field, not in a {type(fields).__name__}")
    flat: dict[str, Any] = {}
    named = (
        zip(fields._paths, fields, strict=True) if isinstance(fields, Columns) else fields.items()
    )
    for name, values in named:
        if isinstance(values, Mapping | Columns):
            flat |= flattened(values, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = values
    return flat
