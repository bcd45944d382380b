"""Something to play with a mouse: boxes slide across the stage until they are clicked."""

from director_async import Movie, Scenario, Span, Window

WIDTH, SIZE = 640, 60


class Box:
    async def prepare_frame(self, win: Window) -> None:
        sprite = win.sprite(win.sprite_num)
        if sprite.rect is not None:
            left, top, _, bottom = sprite.rect
            left = (left + sprite.channel) % (WIDTH - SIZE)
            sprite.rect = (left, top, left + SIZE, bottom)

    async def mouse_down(self, win: Window) -> None:
        win.sprite(win.sprite_num).visible = False
        win.put(f"caught box {win.sprite_num}")
        if not any(win.sprite(box.channel).visible for box in boxes):
            await win.halt()


class Hold:
    async def exit_frame(self, win: Window) -> None:
        await win.go(win.frame)


boxes = [
    Span(Box, channel=n, first=1, last=1, rect=(0, 80 * n - 50, SIZE, 80 * n - 50 + SIZE))
    for n in range(1, 6)
]
scenario = Scenario(Movie("catch", frames=1, tempo=60, frame_scripts={1: Hold}, sprites=boxes))
