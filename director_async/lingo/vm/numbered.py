"""The properties that bytecode names by group and number, as older Lingo's `the x of y`."""

from typing import NamedTuple

from director_async.lingo.errors import ScriptError


class Numbered(NamedTuple):
    """`subject` is "the", a kind of chunk query, or the builtin that finds the object."""

    subject: str
    name: str
    selectors: int  # how many stack values select the object


_TOP = """floatPrecision mouseDownScript mouseUpScript keyDownScript keyUpScript timeoutScript
    shortTime abbrTime longTime shortDate abbrDate longDate"""
_SPRITE = """type backColor bottom castNum constraint cursor foreColor height immediate ink left
    lineSize locH locV movieRate movieTime pattern puppet right startTime stopTime stretch top
    trails visible volume width blend scriptNum moveableSprite editableText scoreColor loc rect
    memberNum castLibNum member scriptInstanceList currentTime mostRecentCuePoint tweened name"""
_PLAYER = """beepOn buttonStyle centerStage checkBoxAccess checkBoxType colorDepth colorQD exitLock
    fixStageSize fullColorPermit imageDirect doubleClick key lastClick lastEvent keyCode lastKey
    lastRoll timeoutLapsed multiSound pauseState quickTimePresent selEnd selStart soundEnabled
    soundLevel stageColor - switchColorDepth timeoutKeyDown timeoutLength timeoutMouse timeoutPlay
    timer preLoadRAM videoForWindowsPresent netPresent safePlayer soundKeepDevice soundMixMedia"""
_COUNTS = "perFrameHook numberOfCastMembers numberOfMenus numberOfCastLibs numberOfXtras"
_MEMBER = """name text textStyle textFont textHeight textAlign textSize picture hilite number size
    loop duration controller directToStage sound foreColor backColor type"""
_CHUNKS = "char word item line"
_RANGE = 8


def _group(subject: str, names: str, selectors: int, first: int = 1) -> dict[int, Numbered]:
    numbered = enumerate(names.split(), first)
    return {number: Numbered(subject, name, selectors) for number, name in numbered if name != "-"}


def _groups(library: int) -> dict[int, dict[int, Numbered]]:
    return {
        0: _group("the", _TOP, 0, first=0) | _group("last", _CHUNKS, 1, first=12),
        1: _group("count", _CHUNKS, 1),
        2: _group("menu", "name numberOfMenuItems", 1),
        3: _group("menu", "name checkMark enabled script", 2),
        4: _group("sound", "volume", 1),
        6: _group("sprite", _SPRITE, 1),
        7: _group("the", _PLAYER, 0),
        8: _group("the", _COUNTS, 0) | _group("castLib", "- numberOfMembers" * library, 1),
        **dict.fromkeys((9, 11, *range(13, 21)), _group("member", _MEMBER, 1 + library)),
        **dict.fromkeys((10, 12, 21), _group("chunk", _MEMBER, _RANGE + 1 + library)),
    }


_GROUPS = {has_libraries: _groups(has_libraries) for has_libraries in (False, True)}


def numbered(group: int, number: object, has_libraries: bool) -> Numbered:
    found = _GROUPS[has_libraries].get(group, {}).get(number) if type(number) is int else None
    if found is None:
        raise ScriptError(f"corrupt bytecode: there is no property {number!r} in group {group}")
    return found
