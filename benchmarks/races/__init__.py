"""Races to measure the fuzzer on. Each maker takes `repaired`, and gives the race or its twin."""

from . import conditions, downloads, inputs, timers

FIELD_RACES = {
    "downloads finish out of order": downloads.out_of_order,
    "completion versus frame exit": inputs.skip_before_poll,
    "one slot, two requests": downloads.one_slot,
    "timer names collide": timers.colliding_names,
    "teardown misses a timer": timers.skipped_at_teardown,
    "a timer outlives its sprite": timers.outlives_sprite,
    "the old movie runs on": timers.old_movie_runs_on,
    "clicks during a blocked handler": inputs.click_while_blocked,
    "a listener evicts another": downloads.evicted_listener,
    "retry storm": downloads.retry_storm,
    "updateStage re-enters an update": inputs.half_finished_update,
    "a late reply beats its retry": downloads.late_reply,
}

HARD_CONDITIONS = {
    "within 0.1 ms of a chained timer": conditions.narrow_window,
    "three replies in an exact tie": conditions.exact_tie,
    "a 30 ms band, 40 s into a range": conditions.far_band,
    "a 1 ms band in a clock reading": conditions.clock_band,
    "three faults running": conditions.repeated_faults,
    "five replies in one frame, reversed": conditions.reversed_burst,
    "four narrow steps in a chain": conditions.chain,
    "window order at one frame": conditions.window_order,
    "slow handlers add up": conditions.slow_handlers,
}

CONTROLS = {
    "a leaked timer that heals": timers.healing_leak,
    "netDone with no id": downloads.last_operation,
}
