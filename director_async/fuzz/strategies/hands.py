"""Choosing a player's next move, from what is on the stage and what the scripts listen for."""

import re
from collections import Counter
from collections.abc import Callable, Set
from functools import partial
from random import Random
from typing import NamedTuple, TypeAlias

from director_async import SpriteView, StageView, Window
from director_async.lingo.review.coverage import Coverage
from director_async.lingo.review.listening import programs_of_sprite, tested_sprites
from director_async.lingo.vm.frame import Program
from director_async.model.inputs import MODIFIERS, key_with_code
from director_async.model.moves import TURN, PlayerMove, Verb
from director_async.model.movie import Rect

from .doors import Button, screen_of
from .plans import Route

Point: TypeAlias = tuple[int, int]
Box: TypeAlias = tuple[int, int, int, int]

_MS = TURN // 1000
_VERBS: dict[str, Verb] = {
    "mousedown": "click",
    "mouseup": "click",
    "": "click",
    "mouseenter": "hover",
    "mousewithin": "hover",
    "mouseleave": "hover",
    "mouseupoutside": "drag",
    "rightmousedown": "right-click",
    "rightmouseup": "right-click",
}
_POINTER = frozenset({"mouseh", "mousev", "mouseloc", "rollover", "mousecast", "mousemember"})
_DRAGGING = frozenset({"intersects", "moveablesprite"})
_BUTTON = frozenset({"stilldown", "clickon", "clickloc", "lastclick"})
_POLLED_KEYS = frozenset({"keypressed", "lastkey"})
_COMMON_KEYS = ("left", "right", "up", "down", "space", "return")
_OTHER_KEYS = (*"abcdefghijklmnopqrstuvwxyz0123456789", "tab", "backspace", "escape", "enter")
_COMMON_WORDS = ("Ada", "password", "1", "42")
_TRIES = 6
_HARDLY = 0.001
_EVEN_STEPS = 2**0.5, (5**0.5 - 1) / 2
"""Their multiples spread evenly over rows, over columns and over a grid."""


class _Target(NamedTuple):
    sprite: SpriteView
    box: Box
    """Its part that is on the stage."""


class _Style:
    """One stretch of play keeps to one: a mix of everything would seldom get anywhere."""

    def __init__(self, random: Random, *, is_siege: bool) -> None:
        self.restlessness = random.choice((0, 0.1, 1))
        verbs = ("drag", "hover", "key", "type", "anywhere")
        self.liking = {verb: random.choice((0, 0.3, 1, 1, 4)) for verb in verbs}
        self.liking["click"] = random.choice((0.2, 1, 1, 1, 1))
        self.rests = random.choice((0, 0, 0, 0, 0.3, 0.7, 0.9))
        self.shuns = random.choice((0, 0, 0.3, 0.6))
        self._goes_by_looks = random.random() < (0.8 if is_siege else 0.2)
        self.crowds = 0 if self._goes_by_looks else random.choice((0, 0.5, 1, 1))
        """At 1, each sprite is as likely as any other. At 0, each kind is."""
        self.aims = random.choice((0.2, 0.6, 0.9))
        if is_siege:  # It keeps to the screen by its doors, and there is work to do.
            self.restlessness = self.rests = self.shuns = 0
            self.liking = dict.fromkeys(self.liking, 1)

    def kind_of(self, sprite: SpriteView) -> object:
        return sprite.member if self._goes_by_looks else sprite.scripts or sprite.member


class Hands:
    def __init__(self, random: Random, coverage: Coverage, route: Route) -> None:
        self._random, self._coverage = random, coverage
        self._code_if_new = partial(coverage.code_if_new, known=route.known)
        self._menu, self._stays = route.menu, route.siege is not None
        # A run about timing has to get through the menus.
        self._odds = {} if route.is_about_timing or random.random() < 0.1 else route.odds
        if self._stays:
            self._odds = dict.fromkeys(route.odds, _HARDLY)
        self._style = _Style(random, is_siege=self._stays)
        self._tastes: dict[object, float] = {}
        self._tried: Counter[int] = Counter()
        self._spent: set[Program] = set()
        self._has_looked = False
        self.openings: Set[int] = set()
        """The codes of the handlers that no run has reached, and that the last move might have."""
        self.pressed: Button | None = None
        """By the last move."""
        self._busy = 0

    def move(self, stage: Window) -> PlayerMove | None:
        random = self._random
        self._busy, self.openings, self.pressed = self._busy - 1, set(), None
        if self._busy > 0 or (self._has_looked and random.random() < self._style.rests):
            return None
        others = [it for it in stage.windows.values() if it.shown]
        win = random.choice([stage, *others, *others])
        view = win.view(hidden=False)
        targets = [_Target(it, box) for it in view.sprites if (box := _box(it.rect, view))]
        self._win, self._view, self._targets = win, view, targets
        self._window = None if win is stage else view.window[:200]
        move = self._lead() or self._worthwhile()
        self._has_looked = True
        self.pressed = next(iter(self._pressed_by(move)), None) if move else None
        if move is not None and move.does != "key":  # Keys may be held together.
            self._busy = (move.delay + move.lasts) // _MS + 1 + self._is_polled()
        return move

    def _is_polled(self) -> bool:
        """A script that looks at the button once a frame must find it down, and then up."""
        return self._coverage.mentions()[0].polls_button

    def _untried(self) -> PlayerMove | None:
        """Something that would run a handler which no run has."""
        random = self._random
        fresh = [
            (target, code, verb)
            for target in self._targets
            if target.sprite.clickable
            for program in programs_of_sprite(self._win, target.sprite.channel)
            for code, verb in self._new_in(program)
            if self._tried[code] < 2
        ]
        self.openings = {code for _, code, _ in fresh}
        if not fresh:
            return None
        target, code, verb = random.choice(fresh)
        self._tried[code] += 1
        point = self._reach(target)
        return point and self._mouse(verb, point)

    def _new_in(self, program: Program) -> list[tuple[int, Verb]]:
        if program in self._spent:
            return []
        heard = ((program.routines.get(event), verb) for event, verb in _VERBS.items())
        codes = ((it and self._code_if_new(it), verb) for it, verb in heard)
        if not (new := [(code, verb) for code, verb in codes if code]):
            self._spent.add(program)
        return new

    def _lead(self) -> PlayerMove | None:
        """The menu that it was sent to, or something untried."""
        if self._has_looked:
            move = self._untried() if self._random.random() < 0.5 else None
            return move if move and self._odds_of(move) == 1 else None
        for sprite, (left, top, right, bottom) in self._targets:
            if self._menu and sprite.channel == self._menu[0]:
                across, down = (self._menu[1] * it % 1 for it in _EVEN_STEPS)
                x, y = left + across * (right - left), top + down * (bottom - top)
                return self._mouse("click", (int(x), int(y)))
        return self._untried()

    def _worthwhile(self) -> PlayerMove | None:
        """It leaves a screen when there is little else to do, and by a door that has paid."""
        doors, odds = [], []
        for _ in range(_TRIES):
            if (move := self._by_style()) is None or (its := self._odds_of(move)) == 1:
                return move
            if self._random.random() < its * self._style.restlessness:
                return move
            doors.append(move)
            odds.append(its)
        return None if self._stays else self._random.choices(doors, odds)[0]

    def _odds_of(self, move: PlayerMove) -> float:
        return min((self._odds.get(it, 1) for it in self._pressed_by(move)), default=1)

    def _pressed_by(self, move: PlayerMove) -> list[Button]:
        """A drag may work the button on which it ends too."""
        points = () if move.does == "hover" or self._window else filter(None, (move.at, move.to))
        return [(screen_of(self._win), hit.channel) for hit in map(self._hit, points) if hit]

    def _by_style(self) -> PlayerMove | None:
        view, names = self._view, self._coverage.mentions()[0].names
        is_pointed = not _POINTER.isdisjoint(names)
        is_dragged = is_pointed or not _DRAGGING.isdisjoint(names)
        # Scripts that watch both the button and the pointer move their own pieces.
        moves_pieces = self._stays and is_pointed and self._is_polled()
        dragging = 24 if moves_pieces else 2.5 if is_dragged else 0.2
        is_open = is_pointed or not _BUTTON.isdisjoint(names) or "mouse" in "".join(view.hears)
        is_open |= self._is_polled()
        has_keys = "key" in "".join(view.hears) or not _POLLED_KEYS.isdisjoint(names)
        has_keys |= any(f"{it}down" in names for it in MODIFIERS)
        has_field = view.focus is not None
        options: list[tuple[str, float, Callable[[], PlayerMove | None]]] = [
            ("click", 6, lambda: self._mouse(self._kind_of_click(), self._button())),
            ("drag", dragging, lambda: self._mouse("drag", self._button())),
            ("hover", 0.6 if is_pointed else 0.2, lambda: self._mouse("hover", self._anywhere())),
            ("anywhere", 1.5 if is_open else 0.2, self._press_anywhere),
            ("key", 3 if has_keys else 0.5 * has_field, self._key),
            ("type", 2 if has_field else 0.3 * has_keys, self._type),
        ]
        weights = [weight * self._style.liking[verb] for verb, weight, _ in options]
        return self._random.choices(options, weights)[0][2]()

    def _kind_of_click(self) -> Verb:
        draw, names = self._random.random(), self._coverage.mentions()[0].names
        if draw < 0.15 and "doubleclick" in names:
            return "double-click"
        return "right-click" if draw > 0.9 and "rightmousedown" in names else "click"

    def _press_anywhere(self) -> PlayerMove:
        return self._mouse("drag" if self._random.random() < 0.3 else "click", self._anywhere())

    def _mouse(self, verb: Verb, point: Point) -> PlayerMove:
        random, end, lasts = self._random, None, 0
        if verb == "drag":
            end, lasts = self._destination(point), random.choice((*[180] * 8, 360, 900))
        elif verb == "double-click":
            lasts = 120
        elif verb != "hover":
            brief = (90, 120, 150) if self._is_polled() else (0, 50, 90)
            lasts = random.choice((*brief * 6, 180, 700))
        delay = random.randrange(_MS) if random.random() < 0.1 else 0
        on, onto = (_label(it and self._hit(it)) for it in (point, end))
        return PlayerMove(verb, point, end, "", lasts, delay, on, onto, self._window)

    def _destination(self, start: Point) -> Point:
        random, (width, height) = self._random, self._view.size
        if random.random() < self._style.aims and (point := self._tested()):
            return point
        if (draw := random.random()) < 0.2:
            x, y = (it + random.randint(-60, 60) for it in start)
            return max(0, min(x, int(width) - 1)), max(0, min(y, int(height) - 1))
        return self._button() if draw < 0.4 else self._anywhere()

    def _tested(self) -> Point | None:
        """On a sprite that scripts ask about. One that takes a drop may well be invisible."""
        sprites = self._win.movie.sprites
        asked = (_box(sprites[it].rect, self._view) for it in sorted(tested_sprites(self._win)))
        boxes = list(filter(None, asked))
        return self._inside(self._random.choice(boxes)) if boxes else None

    def _button(self) -> Point:
        """On a sprite that takes the mouse, if there is one."""
        buttons = [it for it in self._targets if it.sprite.clickable or it.sprite.editable]
        kinds = [self._style.kind_of(it.sprite) for it in buttons]
        sizes = Counter(kinds)
        screen = screen_of(self._win)
        weights = [
            self._taste(kind)
            * sizes[kind] ** (self._style.crowds - 1)
            * self._odds.get((screen, it.sprite.channel), 1)
            for it, kind in zip(buttons, kinds, strict=True)
        ]
        for target in self._random.choices(buttons, weights, k=_TRIES) if buttons else ():
            if point := self._reach(target):
                return point
        return self._anywhere()

    def _taste(self, kind: object) -> float:
        """A button that quits or restarts would end most long stretches."""
        if kind not in self._tastes:
            self._tastes[kind] = 0.01 if self._random.random() < self._style.shuns else 1
        return self._tastes[kind]

    def _anywhere(self) -> Point:
        if self._random.random() < self._style.aims / 2 and (point := self._tested()):
            return point
        if self._targets and self._random.random() < 0.8:
            return self._inside(self._random.choice(self._targets).box)
        width, height = self._view.size
        return int(self._random.random() * width), int(self._random.random() * height)

    def _reach(self, target: _Target) -> Point | None:
        points = (self._inside(target.box) for _ in range(_TRIES))
        return next((it for it in points if self._hit(it) in (target.sprite, None)), None)

    def _inside(self, box: Box) -> Point:
        random, (left, top, right, bottom) = self._random, box
        if random.random() < (0.5 if min(right - left, bottom - top) < 100 else 0.1):
            return (left + right) // 2, (top + bottom) // 2
        return random.randrange(left, right), random.randrange(top, bottom)

    def _hit(self, point: Point) -> SpriteView | None:
        x, y = point
        hits = (
            sprite
            for sprite, (left, top, right, bottom) in self._targets
            if sprite.clickable and left <= x < right and top <= y < bottom
        )
        return max(hits, key=lambda it: (it.depth, it.channel), default=None)

    def _key(self) -> PlayerMove:
        random, heard = self._random, self._coverage.mentions()[1]
        named = {key_with_code(it) if isinstance(it, int) else it for it in heard.keys} - {""}
        named.update(it for it in MODIFIERS if f"{it}down" in heard.names)
        keys = random.choice((sorted(named) or _OTHER_KEYS,) * 2 + (_COMMON_KEYS, _OTHER_KEYS))
        lasts = random.choice((0, 0, 90, 90, 190, 600, 2000))
        return PlayerMove("key", text=random.choice(keys), lasts=lasts, window=self._window)

    def _type(self) -> PlayerMove:
        random = self._random
        shown = re.findall(r"\w{1,24}", " ".join(it.text[:500] for it in self._view.sprites))
        words = random.choice((sorted(self._coverage.mentions()[1].words), shown, ()))
        text = random.choice(words or _COMMON_WORDS) + random.choice(("", "\r"))
        return PlayerMove("type", text=text, lasts=20 * len(text), window=self._window)


def _label(sprite: SpriteView | None) -> str:
    if sprite is None:
        return ""
    return f'"{sprite.member:.60}"' if sprite.member else f"sprite {sprite.channel}"


def _box(rect: Rect | None, view: StageView) -> Box | None:
    if rect is None:
        return None
    (left, top, right, bottom), (width, height) = rect, view.size
    box = int(max(left, 0)), int(max(top, 0)), int(min(right, width)), int(min(bottom, height))
    return box if box[0] < box[2] and box[1] < box[3] else None
