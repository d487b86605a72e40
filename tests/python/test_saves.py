import copy
import multiprocessing
import os
import pickle
import subprocess
from dataclasses import field

import pytest
from kinds import Mood, Position

import muster
from flocking import Flock
from muster import Entity, Ref, f32, i16


@muster.component
class Hull:
    x: f32 = 0
    y: f32 = 0


@muster.component
class Ship:
    hull: Hull = Hull()
    title: str = ""
    cargo: list[i16] = field(default_factory=list)
    mood: Mood = Mood.calm
    escort: Ref = Entity()


def test_cpp_reads_and_writes_the_same_files(tmp_path):
    world = muster.World()
    escort = world.spawn(Hull(1, 2), Position(3, 4))
    ship = world.spawn(Ship(Hull(5, 6), "Pride", [1], escort=escort))
    world.link(ship, escort, muster.ChildOf())
    world.set_name(escort, "fleet")
    world.set_name(ship, "flag")
    world.save(tmp_path / "ours", compression=3)
    command = [os.environ["MUSTER_TWIN"], tmp_path / "ours", tmp_path / "theirs"]
    assert int(subprocess.check_output(command)) == world.checksum()

    again = muster.World()
    again.load(tmp_path / "theirs")  # Its types are declared only afterwards.
    assert again.get(ship, Ship) == Ship(
        Hull(5.5, 6), "Pride of fleet/flag", [1, -3], Mood.angry, escort
    )
    assert again.get(escort, Position) == Position(3, 4)


def test_a_file_that_is_wrong_changes_nothing(world, tmp_path):
    before = world.checksum()
    (tmp_path / "Level.JSON").write_text('{"entities": [{"components": {"Position": {"z": 1}}}]}')
    with pytest.raises(ValueError, match='line 1, column 44.*no field "z"'):
        world.load(tmp_path / "Level.JSON")
    with pytest.raises(FileNotFoundError):
        world.load(tmp_path / "absent")
    with pytest.raises(OSError, match="cannot write"):
        world.save(tmp_path / "no" / "folder")
    with pytest.raises(ValueError, match="damaged"):
        world.load_bytes(world.to_bytes()[:-1])
    assert world.checksum() == before


def test_a_renamed_field_keeps_its_values(world):
    @muster.component(name="Position", version=1, renamed={"x": "east"})
    class Wider:
        east: float = 0
        y: float = 0
        up: float = 9

    newer = muster.World(Wider)
    newer.load_bytes(world.to_bytes())
    assert newer.get(newer.query(Wider).entities()[5], Wider) == Wider(5, 0, 9)


def finish(flock):
    for _ in range(5):
        flock.pipeline.run()
    return flock.pipeline.tick, flock.world.checksum()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_whole_model_pickles_for_a_sweep(method):
    flock = Flock(200, 1)
    flock.pipeline.run()
    with multiprocessing.get_context(method).Pool(2) as pool:
        results = pool.map(finish, [flock, flock])
    assert results == [finish(copy.deepcopy(flock)), finish(flock)]
    assert results[0][0] == 6


def note_delta(world, time):
    world.set_resource(Position(time.delta))


def test_a_copy_is_independent_and_keeps_its_pipelines_time(world):
    pipeline = muster.Pipeline(world)
    pipeline.add(note_delta, every=3)
    pipeline.run(1)
    pipeline.run(2)
    twin_world, twin = pickle.loads(pickle.dumps((world, pipeline)))
    twin.run(4)
    twin.run(8)
    assert (twin_world.resource(Position).x, world.resource(Position).x) == (14, 1)
    assert copy.copy(world).checksum() == world.checksum()


class Pond(muster.World):
    def __init__(self, rate):
        super().__init__()
        self.rate, self.fish = rate, self.query(Position)
        self.days = Days(self)
        self.days.add(self.swim)

    def swim(self, world, time):
        for position in self.fish:
            position.x += self.rate * self.days.length


class Days(muster.Pipeline):
    def __init__(self, world):
        super().__init__(world)
        self.length = 2


def test_a_subclass_is_copied_with_its_attributes():
    pond = Pond(3)
    fish = pond.spawn(Position(1, 0))
    for twin in (copy.deepcopy(pond), pickle.loads(pickle.dumps(pond))):
        twin.days.run()
        assert (type(twin), type(twin.days)) == (Pond, Days)
        assert pickle.loads(pickle.dumps(twin.fish.read(Position))).x.tolist() == [7]
    assert pond.get(fish, Position).x == 1


def test_a_type_of_a_save_that_a_system_uses_first_is_named():
    world = muster.World()
    world.spawn(Position())
    resumed = muster.World()
    resumed.load_bytes(world.to_bytes())
    pipeline = muster.Pipeline(resumed)
    pipeline.add(lambda world, time: world.query(Position))
    with pytest.raises(RuntimeError, match=r"Position.*declare it before the load"):
        pipeline.run()
