"""Systems, and the order in which they run."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

if TYPE_CHECKING:
    from ._world import World


class Time(NamedTuple):
    tick: int
    delta: float
    elapsed: float


System: TypeAlias = Callable[["World", Time], object]
S = TypeVar("S", bound=System)


def _names(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


class Pipeline:
    """Systems that run in order on one world. Each is a function of the world and the Time.

    With a `fixed_step`, a run makes as many ticks of that length as are due.
    """

    def __init__(
        self, world: "World", *, stages: Sequence[str] = (), fixed_step: float = 0
    ) -> None:
        self._world, self._stages, self._fixed_step = world, _names(stages), fixed_step
        self._native = world._native.pipeline(self._stages, fixed_step)
        self._systems: dict[str, tuple[System, dict[str, Any], object]] = {}

    def __repr__(self) -> str:
        return f"<muster.Pipeline at tick {self.tick}: {', '.join(self.order()) or 'no systems'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        systems = [(system, options) for system, options, _ in self._systems.values()]
        own = ("_world", "_stages", "_fixed_step", "_native", "_systems")
        others = {name: one for name, one in vars(self).items() if name not in own}
        made = (type(self), self._world, self._stages, self._fixed_step)
        return _pipeline_of, made, (systems, self._native.save_clock(), others)

    def __setstate__(
        self, state: tuple[list[tuple[System, dict[str, Any]]], Any, dict[str, Any]]
    ) -> None:
        vars(self).update(state[2])
        for system, options in state[0]:
            Pipeline.add(self, system, **options)
        self._native.load_clock(state[1])

    @property
    def tick(self) -> int:
        """The number of the next tick."""
        return self._native.tick()

    def add(
        self,
        system: S,
        *,
        name: str | None = None,
        stage: str = "",
        order: int = 0,
        after: str | Sequence[str] = (),
        before: str | Sequence[str] = (),
        every: int = 1,
    ) -> S:
        """Returns the system, so it serves as a decorator. `name` is the function's by default."""
        if not callable(system):
            raise TypeError(f"a system must be a function, not {type(system).__name__}")
        world = self._world
        name = name or str(getattr(system, "__name__", type(system).__name__))

        def call(tick: int, delta: float, elapsed: float) -> None:
            system(world, Time(tick, delta, elapsed))

        after, before = _names(after), _names(before)
        self._native.add(name, call, stage, order, after, before, every)
        options = dict(name=name, stage=stage, order=order, after=after, before=before, every=every)
        self._systems[name] = (system, options, call)
        return system

    def remove(self, name: str) -> None:
        self._native.remove(name)
        del self._systems[name]

    def order(self) -> list[str]:
        return self._native.order()

    def run(self, delta: float = 1) -> None:
        """If a system raises, the later ones are skipped, and the exception comes out of here."""
        self._native.run(delta)


def _pipeline_of(
    cls: type[Pipeline], world: "World", stages: list[str], fixed_step: float
) -> Pipeline:
    pipeline = cls.__new__(cls)
    Pipeline.__init__(pipeline, world, stages=stages, fixed_step=fixed_step)
    return pipeline
