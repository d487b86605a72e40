"""The world, and the handles that it gives out."""

import os
from collections.abc import Callable, Mapping
from operator import index as _bits
from typing import Any, Generic, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._columns import Columns, flattened, handles, one_or_many
from ._components import Info, info_of
from ._explorer import Explorer
from ._fields import Entity
from ._pipeline import Pipeline
from ._query import Query, Term

T = TypeVar("T")
File: TypeAlias = str | os.PathLike[str]
_MAX_BYTES = 4 << 30


def _is_json(file: File) -> bool:
    return os.fspath(file).lower().endswith((".json", ".jsonc"))


def _native_of(pipeline: Pipeline | None) -> _core.Pipeline | None:
    return None if pipeline is None else pipeline._native


class Hook:
    """It lasts until `cancel`, whether or not it is kept."""

    def __init__(
        self, world: "World", info: Info, moment: int, call: Callable[..., object]
    ) -> None:
        self._call, self._hooks = call, world._hooks
        self._native = world._native.hook(info.type, moment, call)
        self._hooks.add(self)

    def cancel(self) -> None:
        self._native.cancel()
        self._hooks.discard(self)


class Reader(Generic[T]):
    def __init__(self, world: "World", event: type[T]) -> None:
        self._info = world._declared(event)
        self._native = world._native.reader(self._info.type)

    def read(self) -> list[T]:
        """The events that were sent since the last read, in order."""
        return [self._info.unpack(raw) for raw in self._native.read()]


class Index:
    """Finds entities by the value of one field. It follows the world by itself."""

    def __init__(self, world: "World", component: type, field: str) -> None:
        self._origin = (world, component, field)
        self._native = world._native.index(world._declared(component).type, field)

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, self._origin

    def find(self, key: object) -> Entity | None:
        """The lowest handle that has the key."""
        found = self.between(key, key)
        return Entity(found[0]) if len(found) else None

    def between(self, low: object, high: object) -> NDArray[np.uint64]:
        """In the order of the keys. Both ends are included."""
        return self._native.between(low, high)


class Checkpoint:
    """An exact copy of a world, and of a pipeline's state. World.checkpoint makes one."""

    def __init__(self, world: "World", pipeline: Pipeline | None) -> None:
        self._pipeline = pipeline
        self._native = world._native.checkpoint()
        self.update()

    def update(self) -> None:
        """Takes the present state, and copies only what has changed."""
        self._native.use(False, _native_of(self._pipeline))

    def rollback(self) -> None:
        self._native.use(True, _native_of(self._pipeline))


class World:
    """Entities, their components, and resources. One thread may use it at a time.

    A class is declared by its first use. Name those here that a save, a scene or `where` needs.
    Where a call takes `entities`, that is one entity or an array of them.
    """

    def __init__(self, *types: type, threads: int = 1) -> None:
        self._native, self._threads = _core.World(threads), threads
        self._infos: dict[type, Info] = {}
        self._hooks: set[Hook] = set()
        self.declare(*types)

    def __repr__(self) -> str:
        if self._native.closed():
            return "<muster.World, closed>"
        names = ", ".join(sorted(cls.__name__ for cls in self._infos)) or "no types"
        return f"<muster.World with {len(self)} entities: {names}>"

    def __reduce__(self) -> tuple[Any, ...]:
        made = (type(self), list(self._infos), self._threads, self.to_bytes())
        own = ("_native", "_threads", "_infos", "_hooks")
        return _world_of, made, {name: one for name, one in vars(self).items() if name not in own}

    def __len__(self) -> int:
        return self._native.size()

    def __contains__(self, entity: SupportsIndex) -> bool:
        """Whether the entity is alive."""
        return self._native.alive(_bits(entity))

    def _declared(self, cls: type) -> Info:
        info = self._infos.get(cls) if isinstance(cls, type) else None
        if info is None:
            info = info_of(cls)
            self._native.declare(info.type)
            self._infos[cls] = info
        return info

    def _type_of(self, value: object) -> _core.Type:
        if isinstance(value, type):
            raise TypeError(f"this needs a value, such as {value.__name__}(), and not its class")
        return self._declared(type(value)).type

    def declare(self, *types: type) -> None:
        for cls in types:
            self._declared(cls)

    def close(self) -> None:
        """Frees the world now. Later calls are RuntimeErrors."""
        self._native.close()

    def flush(self) -> None:
        """Ends a tick, as a pipeline does: it closes the holes that destroyed entities have left."""
        self._native.flush()

    def explore(
        self,
        *pipelines: Pipeline,
        address: str = "127.0.0.1",
        port: int = 0,
        token: str = "",
        read_only: bool = False,
    ) -> Explorer:
        """Starts the web explorer, which can pause, trace and rewind those pipelines."""
        if not all(isinstance(one, Pipeline) for one in pipelines):
            raise TypeError("explore takes pipelines, and its other arguments by name")
        if not 0 <= port < 1 << 16:
            raise ValueError("port must be from 0 to 65535")
        natives = [one._native for one in pipelines]
        return Explorer(self._native.explore(natives, address, port, token, read_only), pipelines)

    # Entities

    def spawn(self, *values: object) -> Entity:
        return Entity(self._native.spawn(1, [(self._type_of(one), one, {}) for one in values])[0])

    def spawn_many(self, count: int, *parts: object) -> NDArray[np.uint64]:
        """Each part is a value that all get, or a dict from classes to dicts of arrays by field.

        As in `spawn_many(3, Sheep(), {Position: {"x": [1, 2, 3]}})`.
        """
        if count < 0:
            raise ValueError("count must not be negative")
        native: list[tuple[_core.Type, object, dict[int, NDArray[Any]]]] = []
        for part in parts:
            if isinstance(part, Mapping):
                for cls, fields in part.items():
                    info = self._declared(cls)
                    native.append((info.type, None, info.arrays(fields, count)))
            else:
                native.append((self._type_of(part), part, {}))
        return self._native.spawn(count, native)

    def destroy(self, entities: Entity | ArrayLike) -> None:
        """A dead one is passed over."""
        self._native.destroy(one_or_many(entities))

    def clone(self, entity: SupportsIndex) -> Entity:
        return Entity(self._native.clone(_bits(entity)))

    def make_prefab(self, root: SupportsIndex) -> None:
        """Hides the entity and its descendants from queries."""
        self._native.make_prefab(_bits(root))

    def instantiate(self, prefab: SupportsIndex) -> Entity:
        return Entity(self._native.instantiate(_bits(prefab)))

    def enable(self, entity: SupportsIndex, on: bool) -> None:
        """A disabled entity matches no query."""
        self._native.enable(_bits(entity), bool(on))

    def set_name(self, entity: SupportsIndex, name: str) -> None:
        self._native.set_name(_bits(entity), name)

    def path(self, entity: SupportsIndex) -> str:
        return self._native.path(_bits(entity))

    def lookup(self, path: str) -> Entity | None:
        return Entity(self._native.lookup(path)) or None

    # Components

    def has(self, entity: SupportsIndex, component: type) -> bool:
        return self._native.has(_bits(entity), self._declared(component).type)

    def get(self, entity: SupportsIndex, component: type[T]) -> T:
        """A copy. It is a KeyError if the entity is dead or has none."""
        info = self._declared(component)
        value: T = info.unpack(self._native.get(_bits(entity), info.type))
        return value

    def set(self, entities: Entity | ArrayLike, *values: object) -> None:
        """Adds or overwrites. In a loop or hook it is queued, even to overwrite, unlike `write`."""
        chosen, types = one_or_many(entities), [self._type_of(one) for one in values]
        for native, value in zip(types[1:], values[1:], strict=True):
            native.check(value)
        for native, value in zip(types, values, strict=True):
            self._native.set(chosen, native, value)

    def remove(self, entities: Entity | ArrayLike, *components: type) -> None:
        chosen = one_or_many(entities)
        for info in [self._declared(cls) for cls in components]:
            self._native.remove(chosen, info.type)

    def read(self, entities: ArrayLike, component: type) -> Columns:
        """A copy of each number field of those entities."""
        info = self._declared(component)
        return info.columns(self._native.read(handles(entities), info.type))

    def write(
        self, entities: ArrayLike, component: type, columns: Columns | None = None, /, **fields: Any
    ) -> None:
        """Overwrites some number fields, from what `read` gave or from arrays by name."""
        info, chosen = self._declared(component), handles(entities)
        if columns is not None:
            fields = flattened(columns) | fields
        self._native.write(chosen, info.type, info.arrays(fields, len(chosen)))

    def query(self, *terms: type | Term, where: str = "") -> Query:
        """A class gives columns for writing, and Entity the handles. `where` adds filters as text."""
        return Query(self, terms, where)

    def index(self, component: type, field: str) -> Index:
        return Index(self, component, field)

    # Links

    def link(self, source: SupportsIndex, target: SupportsIndex, value: object) -> None:
        self._native.link(_bits(source), _bits(target), self._type_of(value), value)

    def unlink(self, source: SupportsIndex, target: SupportsIndex, link: type) -> None:
        self._native.unlink(_bits(source), _bits(target), self._declared(link).type)

    def get_link(self, source: SupportsIndex, target: SupportsIndex, link: type[T]) -> T:
        info = self._declared(link)
        value: T = info.unpack(self._native.get_link(_bits(source), _bits(target), info.type))
        return value

    def targets(self, source: SupportsIndex, link: type) -> list[Entity]:
        found = self._native.linked(_bits(source), self._declared(link).type, False)
        return list(map(Entity, found))

    def sources(self, target: SupportsIndex, link: type) -> list[Entity]:
        found = self._native.linked(_bits(target), self._declared(link).type, True)
        return list(map(Entity, found))

    # Resources, events and hooks

    def set_resource(self, value: object, name: str = "") -> None:
        self._native.set_resource(self._type_of(value), value, name)

    def resource(self, resource: type[T], name: str = "") -> T:
        info = self._declared(resource)
        value: T = info.unpack(self._native.resource(info.type, name))
        return value

    def send(self, event: object) -> None:
        self._native.send(self._type_of(event), event)

    def reader(self, event: type[T]) -> Reader[T]:
        """It reads the events that are sent from now on."""
        return Reader(self, event)

    def _on_value(self, cls: type[T], moment: int, hook: Callable[[Entity, T], object]) -> Hook:
        info = self._declared(cls)
        return Hook(self, info, moment, lambda one, _, raw: hook(Entity(one), info.unpack(raw)))

    def _on_link(
        self, cls: type[T], moment: int, hook: Callable[[Entity, Entity, T], object]
    ) -> Hook:
        info = self._declared(cls)
        return Hook(
            self, info, moment, lambda a, b, raw: hook(Entity(a), Entity(b), info.unpack(raw))
        )

    def on_add(self, component: type[T], hook: Callable[[Entity, T], object]) -> Hook:
        return self._on_value(component, 0, hook)

    def on_set(self, component: type[T], hook: Callable[[Entity, T], object]) -> Hook:
        return self._on_value(component, 1, hook)

    def on_remove(self, component: type[T], hook: Callable[[Entity, T], object]) -> Hook:
        return self._on_value(component, 2, hook)

    def on_link(self, link: type[T], hook: Callable[[Entity, Entity, T], object]) -> Hook:
        return self._on_link(link, 3, hook)

    def on_unlink(self, link: type[T], hook: Callable[[Entity, Entity, T], object]) -> Hook:
        return self._on_link(link, 4, hook)

    # Saves

    def save(self, file: File, *, compression: int = 0, pipeline: Pipeline | None = None) -> None:
        """Replaces the file at once or not at all. One that ends in .json gets JSON."""
        self._native.save(file, _is_json(file), compression, _native_of(pipeline))

    def load(
        self,
        file: File,
        *,
        as_new: bool = False,
        pipeline: Pipeline | None = None,
        max_bytes: int = _MAX_BYTES,
    ) -> None:
        """A whole world replaces this one, and a scene is added. If it fails, nothing changes."""
        os.stat(file)  # It raises the usual errors, such as FileNotFoundError.
        self._native.load(file, b"", _is_json(file), as_new, max_bytes, _native_of(pipeline))

    def to_bytes(self, *, compression: int = 0, pipeline: Pipeline | None = None) -> bytes:
        """What `save` would write in binary."""
        return self._native.save(None, False, compression, _native_of(pipeline))

    def load_bytes(
        self,
        data: bytes,
        *,
        as_new: bool = False,
        pipeline: Pipeline | None = None,
        max_bytes: int = _MAX_BYTES,
    ) -> None:
        self._native.load(
            None, bytes(memoryview(data)), False, as_new, max_bytes, _native_of(pipeline)
        )

    def checksum(self) -> int:
        """Of all that a save holds."""
        return self._native.checksum()

    def checkpoint(self, pipeline: Pipeline | None = None) -> Checkpoint:
        return Checkpoint(self, pipeline)


def _world_of(cls: type[World], types: list[type], threads: int, data: bytes) -> World:
    world = cls.__new__(cls)
    World.__init__(world, *types, threads=threads)
    world.load_bytes(data, max_bytes=(1 << 64) - 1)
    return world
