"""Plainer ways for a player to do the same, for the shrinker to try."""

from collections.abc import Iterator

import msgspec

from director_async.model.moves import LEAVE, MOVE, PlayerMove, name_turn, turn_named

from ..runs.playing import Answers, Run

MOST_PROVED = 8
"""With more moves than this, a run that has not failed soon after the best one did is ended."""
SOON = 25
PAUSES = (5, 25)
"""These three are in turns."""


def moves_in(answers: Answers) -> dict[int, int]:
    """By their turns, in order."""
    return dict(sorted((turn_named(key[1]), it) for key, it in answers.items() if key[0] == MOVE))


def ending_soon(answers: Answers, best: Run) -> Answers:
    """Most attempts pass, and each would otherwise play a whole minute past its last move."""
    if best.result is not None or len(moves_in(answers)) <= MOST_PROVED:
        return answers
    last = max(turn_named(it.subject) for it, _ in best.asked if it.kind == MOVE)
    return answers | {(MOVE, name_turn(last + SOON), 0): LEAVE}


def sooner(answers: Answers, index: int) -> Iterator[Answers]:
    """With a shorter pause before that move. Those after it keep their distances."""
    moves = list(moves_in(answers).items())
    rest = {key: it for key, it in answers.items() if key[0] != MOVE}
    if index < len(moves):
        pause = moves[index][0] - (moves[index - 1][0] if index else 0)
        for saved in (pause - it for it in PAUSES if it < pause):
            turns = ((turn - saved * (n >= index), it) for n, (turn, it) in enumerate(moves))
            yield rest | {(MOVE, name_turn(turn), 0): it for turn, it in turns}


def plainer(answers: Answers, index: int) -> Iterator[Answers]:
    """With that move as a plain click at either end, or a key, or at least on the beat."""
    for turn, number in list(moves_in(answers).items())[index : index + 1]:
        move, replace = PlayerMove.of(number), msgspec.structs.replace
        brief = replace(move, lasts=0, delay=0)
        ends = ((move.at, move.on), (move.to, move.onto)) if move.does != "hover" else ()
        clicks = [
            replace(brief, does="click", at=at, on=on, to=None, onto="") for at, on in ends if at
        ]
        for other in dict.fromkeys((*(clicks or [brief]), replace(move, delay=0))):
            if other != move:
                yield answers | {(MOVE, name_turn(turn), 0): other.number}
