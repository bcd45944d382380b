"""Starting trio as the guest of another loop."""

import signal
import threading
from collections.abc import Awaitable, Callable
from typing import Any

import trio

Schedule = Callable[[Callable[[], object]], object]


def start_guest(
    main: Callable[[], Awaitable[object]],
    schedule: Schedule,
    done: Callable[[Any], object],
    clock: trio.abc.Clock | None = None,
) -> Any:
    """Start a run, and leave signals to the host. Returns trio's Ctrl-C handler, if it made one.

    With that handler in place, Ctrl-C could not interrupt the host's own code.
    """
    hosts_handler = signal.getsignal(signal.SIGINT)
    trio.lowlevel.start_guest_run(
        main,
        run_sync_soon_threadsafe=schedule,
        done_callback=done,
        host_uses_signal_set_wakeup_fd=True,
        clock=clock,
    )
    is_main_thread = threading.current_thread() is threading.main_thread()
    if is_main_thread and signal.getsignal(signal.SIGINT) is not hosts_handler:
        return signal.signal(signal.SIGINT, hosts_handler)
    return None
