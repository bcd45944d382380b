"""The XObject through which ScummVM's Director test movies work the mouse."""

from director_async import Move, Press, Release, Window
from director_async.lingo.values import Value, to_int, to_text


class UnitTest:
    def m_is_real_director(self, win: Window) -> int:
        return 0

    def m_move_mouse(self, win: Window, x: Value, y: Value) -> int:
        win.post_input(Move(to_int(x), to_int(y)))
        return 0

    def m_left_mouse_down(self, win: Window) -> int:
        win.post_input(Press())
        return 0

    def m_left_mouse_up(self, win: Window) -> int:
        win.post_input(Release())
        return 0

    def m_screenshot(self, win: Window, path: Value) -> int:
        win.note("mScreenshot", f"not modelled: {to_text(path)}")
        return 0
