"""Damages movie files: their raw bytes, or one resource, which is then wrapped up again."""

from collections import defaultdict

from director_async.moviefile import MovieFileError, disassemble, parse
from director_async.moviefile.container import Container
from director_async.moviefile.limits import Budget
from tests.assemble import containers

READ_TAGS = {
    *("KEY*", "VWCF", "DRCF", "VWFI", "MCsL", "CAS*", "CASt", "VWSC", "VWLB", "Lctx", "LctX"),
    *("Lnam", "Lscr", "STXT", "XMED", "RTE1", "snd ", "sndH", "cupt"),
}
EDGES = (b"\0", b"\1", b"\x7f", b"\x80", b"\xff", b"\0\0", b"\xff\xff", b"\x7f\xff\xff\xff")


def damage(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 4, 16))):
        # Headers and tables lie near the start, so half of the changes go there.
        at = chance.randrange(min(len(data), chance.choice((128, len(data)))) + 1)
        match chance.randrange(12):
            case 0:
                del data[at:]
            case 1:
                data[at : at + chance.randrange(8)] = chance.randbytes(chance.randrange(8))
            case 2 | 3 | 4 | 5:
                edge = chance.choice(EDGES)
                data[at : at + len(edge)] = edge
            case _:
                data[at : at + 1] = chance.randbytes(1)
    return bytes(data)


class Mutator:
    def __init__(self, data):
        self.data = data
        self.order = "<" if b"XFIR" in (data[:4], data[128:132]) else ">"
        container = Container(data, Budget())
        self.compressed = container.compressed
        self.resources = [("free", b"")] * (max(container.tags) + 1 - containers.FIRST_ID)
        self.by_tag = defaultdict(list)
        for resource, tag in container.tags.items():
            if tag in READ_TAGS:
                index = resource - containers.FIRST_ID
                self.resources[index] = tag, bytes(container.get(resource, tag).data)
                self.by_tag[tag].append(index)

    def mutant(self, chance):
        kind = chance.randrange(8)
        if kind == 0:
            return damage(self.data, chance)
        if kind == 1:  # inside the compressed codec list, resource map or first segment
            target = chance.choice(("Fcdr", "ABMP", "ILS "))

            def edit(tag, data):
                return damage(data, chance) if tag == target else data

            return containers.afterburner(self.resources, self.order, edit=edit)
        resources = list(self.resources)
        # The score and scripts have the most structure, so they get more than an equal share.
        rich = [tag for tag in ("VWSC", "Lscr", "CASt") if tag in self.by_tag]
        index = chance.choice(self.by_tag[chance.choice([*self.by_tag, *rich * 3])])
        tag, payload = resources[index]
        resources[index] = tag, damage(payload, chance)
        wrap = containers.afterburner if self.compressed else containers.plain
        return wrap(resources, self.order)


def survives(data):
    """Whether it opens. Raises if the loader does anything but open it or refuse in one line."""
    try:
        movie = parse(data, "mutant")
    except MovieFileError as error:
        assert str(error).isprintable() and str(error).startswith("mutant ")
        return False
    for library in movie.libraries:
        for member in library.members.values():
            if member.script:  # the listing follows every index in the code
                assert all(line.isprintable() for line in disassemble(member.script))
    if score := movie.score:
        spans = (*score.sprites, *score.frame_scripts)
        assert all(1 <= span.start <= span.end <= score.frame_count for span in spans)
        assert all(span.channel <= score.channel_count for span in spans)
    return True
