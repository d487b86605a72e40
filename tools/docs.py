#!/usr/bin/env python3
"""Keeps the manual true.

docs.py reference    write docs/reference.md from the headers
docs.py check        the reference is current, and tests/releases uses all of it; links, examples
                     and tests that pages name exist
docs.py blocks DIR   write the code blocks of the pages as programs

A C++ block with a main is a program, as are all blocks together of a page that says "one program".
A block that starts with a declaration goes at file scope. Any other is run as statements, and a
JSON block is loaded, in the world of tests/docs/context.hpp. A C block is the body of a main.
"""

import re
import sys
from pathlib import Path

from declarations import public_declarations, public_names

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "docs/reference.md"
PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {REFERENCE})]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
DECLARATION = re.compile(r"(struct|enum|template|void|Task|MUSTER_KERNEL\w*)\b")


def reference():
    folders = ["base", "schema", "storage", "world", "edits", "events", "resources", "types", "observers", "relations", "query", "joins", "systems", "index", "muster", "gpu", "net", "shard"]
    headers = sorted(ROOT.glob("include/muster/**/*.hpp"), key=lambda h: (folders.index(h.parent.name), h.name))
    text = (
        "# Reference\n\nEvery public declaration, generated from the headers by `tools/docs.py reference`. "
        "All are in the\nnamespace `muster`. [Promises](promises.md#types-that-calls-return) says what the `detail` types that\ncalls return can do. "
        "Include `<muster/muster.hpp>` or a module's header, and not these parts.\n"
    )
    for header in headers:
        if declarations := public_declarations(header.read_text()):
            text += f"\n## {header.relative_to(ROOT / 'include/muster')}\n\n```c++\n{declarations}\n```\n"
    return text


def mistakes():
    if REFERENCE.read_text() != reference():
        yield "docs/reference.md is out of date; run ./run format"
    programs = "".join(path.read_text() for path in ROOT.glob("tests/releases/*/*.[ch]pp"))
    used = set(re.findall(r"\w+", re.sub(r'//.*|"[^"\n]*"', "", programs)))
    offered = public_names("".join(code for _, code in re.findall(r"^```(c\+\+)\n(.*?)^```$", reference(), re.M | re.S)))
    yield from (f"no program in tests/releases uses {name}" for name in sorted(offered - used))
    sources = "".join(path.read_text() for path in ROOT.glob("tests/**/*.cpp"))
    tests = set(re.findall(r"TEST(?:_F|_P)?\(\s*(\w+),\s*(\w+)\)", sources))
    for page in PAGES:
        text = BLOCK.sub("", page.read_text())
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            path = page.parent / target if target else page
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor and path.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not path.exists() or (anchor and anchor not in anchors):
                yield f"{page.name}: the link to {target}#{anchor} leads nowhere"
        named = re.findall(r"`((?:examples|tests|tools)/[\w/.-]+)`", text)
        if page.name == "coming-from.md":
            named += ["examples/" + name for name in re.findall(r"`(\w+\.cpp)`", text)]
            for test in re.findall(r"`([A-Z]\w+)\.([A-Z]\w{12,})`", text):
                if test not in tests:
                    yield f"{page.name}: there is no test {'.'.join(test)}"
        yield from (f"{page.name}: there is no {name}" for name in named if not (ROOT / name).exists())


def write_if_new(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def write_blocks(folder):
    declarations, runs = '#include "docs/context.hpp"\n', ""
    for page in PAGES:
        text, program = page.read_text(), ""
        for block in BLOCK.finditer(text):
            language, code = block.groups()
            line = text.count("\n", 0, block.start(2)) + 1
            placed = f'#line {line} "{page.as_posix()}"\n{code}'
            if language == "cmake":
                write_if_new(folder / page.stem / "CMakeLists.txt", code)
            elif language == "c":
                head = "#include <muster/muster.h>\n#include <stdio.h>\n"
                write_if_new(folder / page.stem / "main.c", f"{head}int main(void) {{\n{placed}}}\n")
            elif language == "cpp" and ("<!-- one program -->" in text or "int main(" in code):
                program += placed
            elif language == "cpp" and DECLARATION.match(code):
                declarations += placed
            elif language in ("cpp", "json"):
                body = placed if language == "cpp" else f'*load_json(world, R"json({code})json");\n'
                runs += f'run("{page.name}:{line}", [](World& world, Entity hero, Entity smith) {{\n{body}}});\n'
        if program:
            write_if_new(folder / page.stem / "main.cpp", program)
    write_if_new(folder / "fragments/main.cpp", f"{declarations}int main() {{\n{runs}}}\n")


def main(command, *arguments):
    if command == "reference":
        write_if_new(REFERENCE, reference())
    elif command == "blocks":
        write_blocks(Path(*arguments))
    elif command == "check":
        sys.exit("\n".join(mistakes()) or 0)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:] or ["help"])
