"""The machine's pace as time goes by: its slow spells and its pauses, as a run met them.

Slow calls come together, and a queue that builds in a spell is what makes a tail. Drawing each
call's time alone would miss that.
"""

from bisect import bisect_right

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.float64]

# A longer pause is another program's turn, and a server that never sleeps may have to sit out two.
_TURN_NS, _TURNS = 1e6, 2


class Spells:
    """Plays a run's rounds over and over. Work is measured in the time that it takes on average."""

    def __init__(self, round_ns: float, paces: Times, pauses_ns: Times) -> None:
        """A round's work took `paces` times as long as on average, and then the CPU was away."""
        self.paused_share = float(pauses_ns.mean() / (round_ns + pauses_ns.mean()))
        pauses_ns = np.where(pauses_ns > _TURN_NS, _TURNS * pauses_ns, pauses_ns)
        # The clock ran for about half of a run of single calls, since each follows an untimed one.
        # So each round is played twice, and the second time has the pause of a distant one.
        paces = paces.repeat(2)
        pauses_ns = np.column_stack([pauses_ns, np.roll(pauses_ns, len(pauses_ns) // 2)]).ravel()
        work = np.column_stack([np.full(len(paces), round_ns), np.zeros(len(paces))])
        wall = np.column_stack([round_ns * paces / paces.mean(), pauses_ns])
        self._work_at, self._wall_at = (np.append(0, np.cumsum(steps)) for steps in (work, wall))
        self._work, self._wall = self._work_at.tolist(), self._wall_at.tolist()

    def slowest_start(self, span_ns: float) -> float:
        """Return the time from which least work gets done in so long."""
        laps, ends = np.divmod(self._wall_at + span_ns, self._wall[-1])
        done = laps * self._work[-1] + np.interp(ends, self._wall_at, self._work_at)
        return float(self._wall_at[np.argmin(done - self._work_at)])

    def resume(self, time_ns: float) -> float:
        """Return that time, or the end of the pause that it falls in."""
        place = time_ns % self._wall[-1]
        after = bisect_right(self._wall, place)
        return time_ns + self._wall[after] - place if after % 2 == 0 else time_ns

    def finish(self, start_ns: float, work_ns: float) -> float:
        """Return when work that begins then is done."""
        return _along(self._work, self._wall, _along(self._wall, self._work, start_ns) + work_ns)


def _along(given: list[float], wanted: list[float], place: float) -> float:
    laps, place = divmod(place, given[-1])
    after = bisect_right(given, place)
    share = (place - given[after - 1]) / (given[after] - given[after - 1])
    return laps * wanted[-1] + wanted[after - 1] + share * (wanted[after] - wanted[after - 1])
