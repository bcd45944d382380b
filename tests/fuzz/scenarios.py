from benchmarks.races.common import movie, replies
from director_async import Scenario


def downloads(on_done, urls="ab", **more):
    """Requests each URL at once, and calls `on_done(win, urls so far)` for each reply."""

    class Main:
        def start_movie(self, win):
            self.seen = ""
            for url in urls:
                win.net.get_text(url, on_done=self.loaded)

        def loaded(self, win, op):
            self.seen += op.url
            return on_done(win, self.seen)

    return Scenario(movie(Main), **{"net": replies(*urls), "seconds": 0.45, **more})


def forbidding(order, **more):
    def on_done(win, seen):
        win.put(seen)
        assert seen != order

    return downloads(on_done, sorted(order), **more)


def harmless(urls="ab", **more):
    return downloads(lambda win, seen: win.put(seen), urls, **more)
