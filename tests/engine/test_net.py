"""Net operations and message connections."""

import pytest

from director_async import Message, OneOf, Reply, Server, Stall

from .scripting import busy, do, log, movie, reasons, run, say, script, silent, stamp


def report(win, op):
    win.put(f"{op.text or op.error}@{win.now:g}")


def get(url="u"):
    return lambda win: win.net.get_text(url, report)


def starting(*steps, **options):
    return movie(silent(start_movie=list(steps)), **{"tempo": 1, **options})


def test_a_polled_result_changes_only_in_the_waiting_window():
    def poll(win):
        op = win.net.last
        win.put((op.done, op.text, op.error))

    main = silent(enter_frame=[lambda win: win.net.get_text("u"), busy(50), poll], exit_frame=poll)
    assert (
        log(movie(main), net={"u": Reply("hi", after=10)}) == "(False, '', None) (True, 'hi', None)"
    )


def test_a_url_with_no_reply_is_not_found_and_the_trace_says_so():
    result = run(starting(get("nowhere")))
    assert result.messages == ["4165@0"]
    assert reasons(result, "netDone") == ["nowhere: not found: the URL has no Reply"]


def test_each_request_can_get_its_own_reply():
    replies = [
        Reply(error=4154, after=30),
        OneOf(Reply(b"\xef\xbb\xbfcaf\xc3\xa9", after=10), Reply(error=20)),
    ]
    assert log(starting(get(), get(), get()), net={"u": replies}) == "café@10 café@10 4154@30"


def test_a_resolver_sees_the_request():
    steps = (
        lambda win: win.net.post_text("a", "x=1", report),
        lambda win: win.net.preload("b", report),
    )
    assert log(starting(*steps), net=lambda it: Reply(f"{it.kind}:{it.url}:{it.data}")) == (
        "post:a:x=1@0 preload:b:None@0"
    )


@pytest.mark.parametrize("which", ["u", 1])
def test_abort_completes_an_operation_with_its_own_error(which):
    def abort(win, _):
        win.net.abort(which)

    result = run(
        starting(get(), lambda win: win.timeout("t", 400, abort)),
        net={"u": Reply("late", after=500)},
    )
    assert result.messages == ["4242@400"]
    assert reasons(result) == ["netAbort: the operation is not pending"]


@pytest.mark.parametrize(
    ("stall", "rest"),
    [
        (None, "InProgress:6@75 Complete:8@100"),
        (Stall(300), "InProgress:6@375 Complete:8@400"),
        (Stall(), ""),
    ],
)
def test_stream_status_reports_progress_and_stalls(stall, rest):
    class Main:
        def start_movie(self, win):
            win.net.stream_status = True
            win.net.preload("u")

        def stream_status(self, win, url, state, so_far, total, error):
            stamp(f"{state}:{so_far}")(win)

    assert log(
        movie(Main, tempo=1), net={"u": Reply("12345678", after=100, chunks=4, stall=stall)}
    ) == (f"Connecting:0@0 InProgress:2@25 InProgress:4@50 {rest}".strip())


def test_go_to_net_movie_lets_the_old_movie_play_and_the_last_call_wins():
    urls = "http://x.test/b.dcr", "http://x.test/c.dcr"
    steps = [
        lambda win: win.net.go_to_movie(urls[0]),
        lambda win: win.net.go_to_movie(f"{urls[1]}#two"),
    ]
    a = movie(script("A", "exit_frame stop_movie", start_movie=steps), frames=9, tempo=10)
    c = movie(script("C", "start_movie"), name="c", frames=2, labels={"two": 2})
    net = {urls[0]: Reply(after=10), urls[1]: Reply(after=150)}
    assert log(a, movie(name="b"), c, net=net) == "A.start1( )A.start1 A.exit1 A.stop2 C.start2"


def heard(win, message):
    win.put(f"{message.content or message.error or message.subject}@{win.now:g}")


def connect(win):
    win.globals["link"] = win.net.connect("chat", heard)


def test_a_connection_keeps_its_order_and_ends_with_a_message():
    def count(message, state):
        state["n"] = state.get("n", 0) + 1
        return [Message(f"{message.content}{state['n']}", after=5)]

    def send(win, _):
        win.globals["link"].send("echo")

    server = Server(
        after=10,
        messages=[Message("slow", after=50), Message("fast", after=1)],
        respond=count,
        closes_after=700,
    )
    result = run(
        starting(connect, lambda win: win.timeout("t", 300, send)), servers={"chat": server}
    )
    assert " ".join(result.messages) == (
        "ConnectToNetServer@10 slow@60 fast@60 echo1@305 echo2@605 4150@710"
    )
    assert reasons(result) == ["netSend: the connection to chat is closed"]


def test_an_unknown_server_refuses():
    assert log(starting(connect)) == "4146@0"


def test_the_closest_message_handler_wins():
    def listen(win):
        link = win.globals["link"]
        link.on(say("subject"), subject="s")
        link.on(say("sender"), sender="p")
        link.on(say("both"), subject="s", sender="p")

    messages = [
        Message("any", subject=subject, sender=sender) for subject in "sx" for sender in "px"
    ]
    assert log(starting(connect, listen), servers={"chat": Server(messages=messages)}) == (
        "ConnectToNetServer@0 both subject sender any@0"
    )


def test_check_runs_waiting_messages_inside_its_caller_but_not_inside_their_handlers():
    def check(win):
        return win.globals["link"].check(2)

    def listen(win):
        win.globals["link"].on(do(say("nested"), check), subject="s")

    server = Server(messages=[Message(subject="s"), Message("left"), Message("later", after=99)])
    result = run(starting(connect, listen, busy(5), check, say("back")), servers={"chat": server})
    assert " ".join(result.messages) == "ConnectToNetServer@5 nested back left@5 later@99"
    assert len(reasons(result)) == 1


def test_find_url_answers_what_net_does_not():
    played = starting(get("a"), get("b"))
    assert (
        log(played, net={"a": Reply("net")}, find_url=lambda it: Reply("found")) == "net@0 found@0"
    )
