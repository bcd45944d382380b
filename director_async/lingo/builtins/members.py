"""Cast members."""

from dataclasses import dataclass, field, replace

from director_async.lingo.builtins.geometry import integers
from director_async.lingo.builtins.images import Image
from director_async.lingo.context import Context
from director_async.lingo.errors import ScriptError, Unsupported
from director_async.lingo.stage import stored
from director_async.lingo.stage.casts import Casts, Content, Library
from director_async.lingo.values import LingoObject, List, Point, Rect, Symbol, Value, to_int
from director_async.lingo.values.convert import brief, expected
from director_async.lingo.vm.objects import OpenObject, Script
from director_async.lingo.vm.references import Place
from director_async.lingo.vm.registry import builtin, getter, setter
from director_async.moviefile import MemberRef

NO_MEMBER = MemberRef(0, 0)


@dataclass(repr=False)
class Member(OpenObject):
    """A slot of a cast, filled or not. A name that no member has gives slot -1."""

    ilk = "member"
    casts: Casts
    ref: MemberRef
    wanted: str = field(default="", compare=False)

    def __repr__(self) -> str:
        return f"(member {self.ref.number} of castLib {self.ref.library})"

    def as_number(self) -> int:
        library, number = self.ref
        return number if library <= 1 or number <= 0 else (library << 16) + number

    @property
    def content(self) -> Content:
        """An empty slot reads as blank, and forgets what is written to it."""
        return self.casts[self.ref] or Content("empty")

    @property
    def existing(self) -> Content:
        if content := self.casts[self.ref]:
            return content
        raise ScriptError(f"cast member not found: {brief(self.wanted or self)}")

    def get(self, ctx: Context, name: str) -> Value:
        return stored.fetch(self.content.stored, stored.MEMBER, name)

    def set(self, ctx: Context, name: str, value: Value) -> Value:
        return stored.keep(self.content.stored, stored.MEMBER, name, value)


@dataclass(eq=False, repr=False)
class Media(LingoObject):
    ilk = "media"
    content: Content


class Picture(Media):
    ilk = "picture"


def library_of(ctx: Context, which: Value) -> Library | None:
    libraries = ctx.movie.casts.libraries
    if isinstance(which, str):
        return next((each for each in libraries if each.name.lower() == which.lower()), None)
    number = to_int(which)
    return libraries[number - 1] if 1 <= number <= len(libraries) else None


@builtin("member cast")
def member(ctx: Context, which: Value, cast: Value = 0) -> Member:
    if isinstance(which, Member):
        return which
    casts = ctx.movie.casts
    library = library_of(ctx, cast) if cast else None
    if cast and not library:
        raise ScriptError(f"cast not found: {brief(cast)}")
    if isinstance(which, str | Symbol):
        name = ctx.text(which)
        found = MemberRef(library.number, library.find(name) or -1) if library else casts.find(name)
        return Member(casts, found or MemberRef(1, -1), name)
    number = to_int(which)
    if number >= 1 << 16:
        return Member(casts, MemberRef(*divmod(number, 1 << 16)))
    if number == 0:
        return Member(casts, NO_MEMBER)
    return Member(casts, MemberRef(library.number if library else 1, number))


@builtin("field")
def field_text(ctx: Context, which: Value, cast: Value = 0) -> str:
    return member(ctx, which, cast).existing.text


@builtin("script")
def script(ctx: Context, which: Value, cast: Value = 0) -> Script:
    found = which if isinstance(which, Script) else member(ctx, which, cast).content.script
    if found is None:
        raise ScriptError(f"script not found: {brief(which)}")
    return found


@getter("script")
def script_of(member: Member) -> Script | None:
    return member.content.script


@getter("scriptText")
def script_text(member: Member) -> str:
    script = member.content.script
    return script.program.source.source if script else ""


@setter("scriptText")
def set_script_text(member: Member, text: str) -> None:
    raise Unsupported("compiling a new scriptText")


@getter("scriptType")
def script_type(member: Member) -> Symbol | None:
    script = member.content.script
    return Symbol(script.program.source.kind.value) if script else None


@getter("number")
def number(member: Member) -> int:
    return member.as_number()


@getter("memberNum")
def number_in_library(member: Member) -> int:
    return member.ref.number


@getter("castLibNum")
def library_number(member: Member) -> int:
    return member.ref.library


@getter("member")
def itself(member: Member) -> Member:
    return member


@getter("type castType")
def kind(member: Member) -> Symbol:
    return Symbol(member.content.type)


@getter("name")
def name(member: Member) -> str:
    return member.content.name


@setter("name")
def set_name(member: Member, name: str) -> None:
    member.content.name = name
    if library := member.casts.holder(member.ref):
        library.forget_names()


@getter("text")
def text(member: Member) -> str:
    return (member.existing if member.wanted else member.content).text


@setter("text")
def set_text(member: Member, text: str) -> None:
    member.existing.text = text


@getter("ref")
def text_place(ctx: Context, member: Member) -> Place:
    return Place(lambda: text(member), lambda value: set_text(member, ctx.text(value)))


@getter("width")
def width(member: Member) -> int:
    return member.content.size[0]


@getter("height pageHeight")
def height(member: Member) -> int:
    return member.content.size[1]


@getter("rect")
def rect(member: Member) -> Rect:
    return Rect([0, 0, *member.content.size])


@setter("rect")
def set_rect(ctx: Context, member: Member, area: Value) -> None:
    left, top, right, bottom = integers(area, 4)
    _resize(ctx, member, (max(right - left, 0), max(bottom - top, 0)))


@setter("width")
def set_width(ctx: Context, member: Member, width: int) -> None:
    _resize(ctx, member, (max(width, 0), height(member)))


@setter("height")
def set_height(ctx: Context, member: Member, height: int) -> None:
    _resize(ctx, member, (width(member), max(height, 0)))


def _resize(ctx: Context, member: Member, size: tuple[int, int]) -> None:
    member.content.size = size
    ctx.movie.sprites.member_changed(member.ref)


@getter("regPoint")
def registration(member: Member) -> Point:
    return Point(list(member.content.registration))


@setter("regPoint")
def set_registration(ctx: Context, member: Member, point: Value) -> None:
    x, y = integers(point, 2)
    member.content.registration = x, y
    ctx.movie.sprites.member_changed(member.ref)


@getter("image")
def image(ctx: Context, member: Member) -> Image:
    return Image(member.content.size, to_int(member.get(ctx, "depth")))


@setter("image")
def set_image(ctx: Context, member: Member, image: Image) -> None:
    member.content.stored["depth"] = image.depth
    member.content.registration = image.size[0] // 2, image.size[1] // 2
    _resize(ctx, member, image.size)


def copy_of(content: Content) -> Content:
    return replace(content, stored=dict(content.stored))


@getter("media")
def media(member: Member) -> Media:
    return Media(copy_of(member.content))


@getter("picture")
def picture(member: Member) -> Picture:
    return Picture(copy_of(member.content))


@setter("media picture")
def set_media(ctx: Context, member: Member, media: Value) -> None:
    if isinstance(media, Image):
        return set_image(ctx, member, media)
    if not isinstance(media, Media):
        raise expected("a member's media", media)
    if library := member.casts.holder(member.ref):
        library[member.ref.number] = replace(copy_of(media.content), name=member.content.name)
        ctx.movie.sprites.member_changed(member.ref)


@getter("fileName")
def file_name(member: Member) -> Value:
    content = member.content
    return content.stored.get("filename", content.source.linked_file if content.source else "")


@getter("linked")
def linked(member: Member) -> bool:
    return bool(file_name(member))


@getter("duration")
def duration(member: Member) -> int:
    source = member.content.source
    return (source and source.milliseconds) or 0


@getter("loop")
def loops(member: Member) -> Value:
    content = member.content
    return content.stored.get("loop", bool(content.source and content.source.loops))


@getter("cuePointNames")
def cue_point_names(member: Member) -> List:
    source = member.content.source
    return List([cue.name for cue in source.cue_points] if source else [])


@getter("cuePointTimes")
def cue_point_times(member: Member) -> List:
    source = member.content.source
    return List([cue.milliseconds for cue in source.cue_points] if source else [])
