"""Movie time paced by the wall clock."""

from .clock import FollowingClock


class RealClock(FollowingClock):
    real = True

    def current(self) -> int:
        self.task_resumes()
        return self.now
