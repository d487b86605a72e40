import numpy as np
import pytest
from kinds import Everything, Frozen, Position, Velocity

import muster
from muster import Changed, Entity, Maybe, Read, Without


def test_a_loop_writes_the_worlds_own_memory_and_that_counts_as_a_change(world):
    entities = world.query(Position).entities()
    world.set(entities[::1000], Frozen())
    moved, index = world.query(Changed(Position)), world.index(Position, "y")
    moved.advance()
    assert index.find(2) is None
    for position, velocity in world.query(Position, Read(Velocity), Without(Frozen)):
        position.y += velocity.y
        np.from_dlpack(position.y)[:] *= 2
        with pytest.raises(ValueError, match="read-only"):
            velocity.x += 1
    assert len(moved) == len(index.between(2, 2)) == 9990
    assert world.read(entities[:2], Position).y.tolist() == [0, 2]


def test_blocks_cover_each_match_once():
    world = muster.World()
    entities = world.spawn_many(300_000, Everything(), {Position: {"x": np.arange(300_000)}})
    world.set(entities[200_000:203_000:3], Frozen())
    world.set(entities[250_000:270_000], Velocity(0, 2))
    query = world.query(Entity, Position, Everything, Maybe(Velocity), Without(Frozen))
    moved = world.query(Changed(Position))
    moved.advance()
    shapes = []
    for some, position, thing, velocity in query.blocks():
        position.y += 1 + (0 if velocity is None else velocity.y)
        assert (position.x == some & 0xFFFFFFFF).all() and not thing.escort.any()
        assert thing.colour.shape == (*some.shape, 3)
        shapes.append(some.shape)
    assert np.bincount(world.read(entities, Position).y.astype(int)).tolist() == [
        1000,
        279_000,
        0,
        20_000,
    ]
    assert len(moved) == 299_000 and max(shapes)[0] > 1


def test_nested_fields_arrays_and_optional_terms_have_views(world):
    world.spawn_many(3, Everything(), Position())
    seen = 0
    for entities, thing, velocity in world.query(Entity, Everything, Maybe(Velocity)):
        thing.place.x = [4, 5, 6]
        thing.colour[:, 1] = 0
        seen += len(entities)
        assert velocity is None
    assert seen == 3
    assert world.get(entities[2], Everything) == Everything(Position(6, 2), colour=(1, 0, 3))


def test_a_frame_goes_out_and_comes_back(world):
    entities = world.spawn_many(3, Everything(), Velocity())
    query = world.query(Everything, Read(Velocity))
    frame = query.to_frame()
    assert frame.loc[entities[0], ["Everything.colour[2]", "Everything.title"]].tolist() == [
        3,
        "none",
    ]
    frame["Everything.place.y"] = [7, 8, 9]
    frame["Everything.title"] = ["a", "b", "c"]
    query.write_frame(frame.iloc[:0:-1])
    assert [world.get(one, Everything).title for one in entities] == ["none", "b", "c"]
    assert query.read(Everything).place.y.tolist() == [2, 8, 9]
    before = world.checksum()
    frame["Everything.title"] = ["a", "b", 3]
    with pytest.raises(TypeError, match="title must be a str"):
        query.write_frame(frame)
    with pytest.raises(KeyError, match="no column 'Position.x'"):
        query.write_frame(frame.assign(**{"Position.x": 1}))
    assert world.checksum() == before


def test_a_text_filters_and_its_error_has_the_column(world):
    world.declare(Frozen)
    world.set(world.query(Position).entities()[:7], Frozen())
    assert len(world.query(Position, where="Position, Frozen")) == 7
    with pytest.raises(ValueError, match='column 2.*did you mean "Frozen"'):
        world.query(where="!Frozn")


@pytest.mark.parametrize("wrap", [0, 20, (20, 0)])
def test_neighbours_agree_with_a_search_of_all_pairs(wrap):
    world = muster.World()
    points = np.random.default_rng(1).uniform(0, 20, (300, 2)).astype(np.float32)
    points[7] = np.nan
    world.spawn_many(300, {Position: {"x": points[:, 0], "y": points[:, 1]}})
    ways = points[None].astype(float) - points[:, None]
    ways -= np.round(ways / 20) * np.broadcast_to(wrap, 2)
    distances = np.nan_to_num(np.hypot(*ways.T).T, nan=np.inf) + np.diag([np.inf] * 300)
    query = world.query(Position)
    i, j, offset = query.neighbours(Position, 2, wrap=wrap)
    assert sorted(zip(i, j, strict=True)) == list(zip(*np.nonzero(distances <= 2), strict=True))
    assert np.allclose(offset, ways[i, j])
    nearest = query.nearest(Position, 3, wrap=wrap)
    assert (np.delete(nearest == distances.argsort()[:, :3], 7, 0)).all()
    assert nearest[7].tolist() == [-1] * 3
    around = query.neighbours(Position, 2, wrap=wrap, around=query.read(Position))
    assert len(around.i) == len(i) + 299
    with pytest.raises(OverflowError, match="pairs"):
        query.neighbours(Position, 50, limit=1000)
    with pytest.raises(ValueError, match="radius"):
        query.neighbours(Position, float("nan"))


def test_random_edits_agree_with_a_dict():
    random = np.random.default_rng(2)
    world, model = muster.World(), {}
    index = world.index(Position, "x")
    point, kept = world.checkpoint(), {}
    for _ in range(400):
        some = random.permutation(np.array(list(model), np.uint64))[: random.integers(8)]
        values = random.integers(0, 9, len(some))
        match random.integers(8):
            case 0 | 1:
                model |= dict.fromkeys(world.spawn_many(5, Position(1)).tolist(), 1)
            case 2:
                world.destroy(some)
                model = {one: x for one, x in model.items() if one not in some.tolist()}
            case 3:
                world.write(some, Position, x=values)
                model |= dict(zip(some.tolist(), values, strict=True))
            case 4:
                for entities, position in world.query(Entity, Position):
                    position.x = (position.x + 1) % 9
                    world.set(entities[::2], Velocity())
                model = {one: (x + 1) % 9 for one, x in model.items()}
            case 5:
                point.update()
                kept = dict(model)
            case 6:
                point.rollback()
                model = dict(kept)
            case 7:
                world.load_bytes(world.to_bytes())
        assert index.between(3, 3).tolist() == sorted(one for one, x in model.items() if x == 3)
    assert world.read(list(model), Position).x.tolist() == list(model.values())


def test_a_generator_that_raises_leaves_no_loop_open(world):
    with pytest.raises(AttributeError) as kept:
        sum(position.typo.sum() for position in world.query(Position))
    entity = world.spawn(Position(1, 2))
    assert world.get(entity, Position) == Position(1, 2)
    world.flush()
    assert kept.traceback


def test_columns_refuse_the_arithmetic_of_tuples(world):
    world.set(world.query(Position).entities(), Frozen())
    position, frozen = next(iter(world.query(Position, Maybe(Frozen))))
    assert frozen
    with pytest.raises(TypeError, match="each field of"):
        position += position
    with pytest.raises(TypeError, match="each field of"):
        position *= 2
