#!/usr/bin/env python3
"""mutants.py BUILD JOBS: breaks lines of the libraries one at a time, and requires that a test fails.

BUILD is a finished build of the coverage preset. Each mutant is a copy of one shared library
with one file compiled anew, so the sources and the build stay as they are.
"""

import json
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The file under src, the text, what it becomes, and the tests to try.
MUTANTS = [
    ("storage/row_move.cpp", "to.disabled.set(to_.index);", "", "Edits|Terms|Model"),
    ("storage/row_move.cpp", "destroy_value(column, from_.index);", "", "Awkward"),
    ("storage/rows.cpp", "note_added(column_for(chunk, part), word, bits);", "", "Changes"),
    ("storage/directory.cpp", "column.stamps->mark_changed(index);", "", "Soak"),
    ("storage/entity_index.cpp", ">= limits_->generation", "> limits_->generation", "EntityIndex"),
    ("storage/store.cpp", "component->info = *heir;", "", "Reload"),
    ("query/plans.cpp", "filter.excluded.push_back(component);", "", "Terms"),
    ("query/window.cpp", "test.negated ? rows & ~newer : newer", "newer", "ChangesOf"),
    ("index/key_follower.cpp", "chunk.disabled.test(value.row) ||", "", "Index"),
    ("edits/engine.cpp", "(component.observed & on::check_edit) != 0 &&", "false &&", "Rules"),
    ("edits/engine.cpp", "is_bitmap && component.observed == 0", "is_bitmap", "Feed|Alone"),
    ("edits/several_edits.cpp", " || is_required(other)", "", "Require"),
    ("edits/several_edits.cpp", "} else if (overwrite) {", "} else {", "Several"),
    ("edits/queued_exits.cpp", "if (edit.verb == Verb::remove_several)", "if (false)", "EnableTree"),
    ("edits/parallel_spawns.cpp", "note_added(column, taken.word, taken.rows);", "", "LongQueue"),
    ("storage/entity_index.cpp", "write(issued.index(), slots[issued.index()]);", "", "IndexGrowth"),
    ("edits/link_edits.cpp", "if (would_close_cycle(type, from, to))", "if (false)", "Cycle"),
    ("edits/link_edits.cpp", "true) : graph.remove(twin);", "true) : void();", "Soak"),
    ("edits/replacement.cpp", "deferred.discard_waves();", "", "Soak|Load"),
    ("edits/replacement.cpp", "links_.list_affected(affected_);", "", "Feed"),
    ("relations/ref_index.cpp", "if (at.column != nullptr) {", "if (false) {", "Refs"),
    ("observers/hooks.cpp", "left.hook->id < right.hook->id", "left.hook->id > right.hook->id", "Hooks"),
    ("events/event_store.cpp", "cursor.dropped += count_lost(cursor);", "", "Events"),
    ("world/world.cpp", "undo([&] { allocator.delete_object(state); })", "undo([] {})", "WhileMakingAWorld"),
    ("world/maintenance.cpp", "!state.engine.destroy_later.empty() ?", "false ?", "World"),
    ("systems/system_context.cpp", "system.entitlements.alone |= hook_ != Hook::finalize;", "", "Threads|Schedule"),
    ("systems/system.cpp", "tasks->resume_due(error);", "", "Tasks"),
    ("systems/timer_queue.cpp", "due_.find(number)->second = entry.key().first", "entry.key().first", "Timers"),
    ("relations/name_index.cpp", "nodes_[number].key.parent = parent;", "", "Name"),
    ("joins/join.cpp", "!solver_.facts_hold()", "false", "Join"),
    ("gpu/resident.cpp", "    note_host_writes();", "", "Kernel|Gpu|Device"),
    ("net/record_sender.cpp", "touch(sent.slot);", "", "Replication|NetModel"),
    ("net/peers.cpp", "std::min(first_wrong, match_", "std::max(first_wrong, match_", "Session"),
    ("shard/post.cpp", "std::ranges::sort(order, ", "std::ranges::is_sorted(order, ", "Shard|Domain"),
    ("shard/split_world.cpp", "torn_in_past_ == site_.host.pasts_forgotten", "false", "Domain"),
    ("remote/gate.cpp", "if (request.origin && ", "if (false && ", "Origin"),
]


def build_mutant(build, source, old, new, folder):
    text = source.read_text()
    if text.count(old) != 1:
        sys.exit(f"{source} has '{old}' {text.count(old)} times; bring tools/mutants.py up to date")
    (folder / source.name).write_text(text.replace(old, new))
    commands = json.loads((build / "compile_commands.json").read_text())
    compiling = shlex.split(next(entry["command"] for entry in commands if entry["file"] == str(source)))
    original = compiling[compiling.index("-o") + 1]
    swaps = {original: str(folder / "mutant.o"), str(source): str(folder / source.name)}
    subprocess.run([swaps.get(word, word) for word in compiling], cwd=build, check=True)

    target = re.search(r"CMakeFiles/(\w+)\.dir", original)[1]
    script = subprocess.check_output(["ninja", "-t", "commands", target], cwd=build, text=True)
    linking = shlex.split(next(line for line in reversed(script.splitlines()) if " -shared " in line).strip(" :&"))
    library = linking[linking.index("-o") + 1]
    swaps[library] = str(folder / Path(library).name)
    subprocess.run([swaps.get(word, word) for word in linking], cwd=build, check=True)


def failing_test(build, jobs, tests, folder):
    output = subprocess.run(
        ["ctest", "-j", jobs, "--stop-on-failure", "-LE", "build", "-R", tests, "-E", r"Limit\.|Kill\."],
        cwd=build, text=True, capture_output=True,
        env={**os.environ, "LD_LIBRARY_PATH": str(folder), "GCOV_PREFIX": str(folder)},
        # A mutant may loop for ever, and ctest's --timeout yields to a test's own.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (90, 90)),
    ).stdout
    failed = re.search(r"The following tests FAILED:\s+\d+ - ([\w./]+)", output)
    return failed and failed[1]


def main(build, jobs):
    build, survivors = Path(build).resolve(), 0
    with tempfile.TemporaryDirectory() as folder:
        if failed := failing_test(build, jobs, "|".join(mutant[3] for mutant in MUTANTS), folder):
            sys.exit(f"{failed} fails with no mutant")
    for path, old, new, tests in MUTANTS:
        with tempfile.TemporaryDirectory() as folder:
            build_mutant(build, ROOT / "src" / path, old, new, Path(folder))
            failed = failing_test(build, jobs, tests, folder)
        print(f"{path}: {old} -> {'caught by ' + failed if failed else 'NOT CAUGHT'}", flush=True)
        survivors += not failed
    sys.exit(survivors)


if __name__ == "__main__":
    main(*sys.argv[1:])
