"""GDB support for Muster. Load it with `source muster-gdb.py`, in a program built with -g
(under clang, also -fstandalone-debug).

print entity                12v3
print world                 the number of entities, and the component types
muster-entity world entity  each component of the entity, with its value

It reads memory and calls nothing, so it works on core dumps too.
"""

import gdb
import gdb.printing

ROW_BITS = 12
FIRST_FREE = 3 << 30
FIRST_DEAD = 1 << 31
SPARSE = 3


def text_of(view):
    pointer, length = sorted(
        (view[field] for field in view.type.strip_typedefs().fields() if hasattr(field, "bitpos")),
        key=lambda part: part.type.strip_typedefs().code != gdb.TYPE_CODE_PTR,
    )
    return pointer.string(length=int(length))


def handle_text(bits):
    return f"{bits & 0xFFFFFFFF}v{bits >> 32}" if bits else "null"


def components_of(world):
    table = world["core_"]["directory"]["components_"]
    pointer = gdb.lookup_type("muster::detail::Component").pointer()
    found = {}
    for at in range(int(table["mask_"]) + 1):
        if table["entries_"][at]["key"]:
            component = table["entries_"][at]["value"].cast(pointer)
            found[int(component["id"])] = (text_of(component["info"]["name"]), component)
    return sorted(found.values(), key=lambda pair: pair[0])


class EntityPrinter:
    def __init__(self, value):
        self.bits = int(value["bits_"])

    def to_string(self):
        return handle_text(self.bits)


class RefPrinter(EntityPrinter):
    def to_string(self):
        lost = self.bits & FIRST_DEAD
        return f"null (was {handle_text(self.bits ^ lost)})" if lost else handle_text(self.bits)


class WorldPrinter:
    def __init__(self, value):
        self.world = value

    def to_string(self):
        core = self.world["core_"]
        if core["disposed"]:
            return "a disposed world"
        names = ", ".join(name for name, _ in components_of(self.world))
        return f"a world of {int(core['directory']['entities']['live_count_'])} entities [{names}]"


def value_text(name, component, column, row):
    info = component["info"]
    if info["link"] or info["tag"] or info["split"]:
        return "(one array for each field)" if info["split"] else "{}"
    cell = column["cells"] + row * column["stride"]
    if int(info["storage"]) == SPARSE:
        cell = cell.cast(cell.type.pointer()).dereference()
    try:
        kind = gdb.lookup_type(name.replace("{anonymous}", "(anonymous namespace)"))
        return str(cell.cast(kind.pointer()).dereference())
    except gdb.error:  # It has a Traits::name, or was defined at run time.
        return f"{int(info['size'])} bytes at {int(cell):#x}"


class EntityCommand(gdb.Command):
    """muster-entity WORLD ENTITY: print each component of the entity."""

    def __init__(self):
        super().__init__("muster-entity", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, line, _from_terminal):
        words = gdb.string_to_argv(line)
        if len(words) != 2:
            raise gdb.GdbError(self.__doc__)
        world, entity = map(gdb.parse_and_eval, words)
        index = world["core_"]["directory"]["entities"]
        bits = int(entity["bits_"])
        slot = bits & 0xFFFFFFFF
        place = int(index["slots_"][slot]) ^ bits if slot < index["slot_count_"] else FIRST_FREE
        print(handle_text(bits), "is alive" if place < FIRST_DEAD else "is not alive")
        chunk, row = divmod(place, 1 << ROW_BITS)
        for name, component in components_of(world) if place < FIRST_FREE else []:
            columns = component["columns"]
            column = columns["entries_"][chunk & int(columns["mask_"])]["column"]
            while column and column["chunk"] != chunk:
                column = column["next_in_bucket"]
            present = column["present"]["words"] if column else None
            if column and (not present or int(present[row // 64]) >> row % 64 & 1):
                print(f"  {name} = {value_text(name, component, column, row)}")


printers = gdb.printing.RegexpCollectionPrettyPrinter("muster")
printers.add_printer("Entity", "^muster::Entity$", EntityPrinter)
printers.add_printer("Ref", "^muster::Ref$", RefPrinter)
printers.add_printer("World", "^muster::World$", WorldPrinter)
gdb.printing.register_pretty_printer(None, printers, replace=True)
EntityCommand()
