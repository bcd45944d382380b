from director_async import Between, Movie, Reply

BUTTON = (0, 0, 20, 20)


class Hold:
    async def exit_frame(self, win):
        await win.go(win.frame)


def movie(script, *, name="main", frames=1, frame_script=Hold, **more):
    """A movie that stays on whichever frame it is sent to."""
    frame_scripts = {(1, frames): frame_script}
    return Movie(name, frames=frames, scripts=[script], frame_scripts=frame_scripts, **more)


def replies(*urls):
    return {url: Reply(url, after=Between(20, 400)) for url in urls}
