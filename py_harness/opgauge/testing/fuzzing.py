"""`opgauge fuzz` as an absltest suite."""

import os

from opgauge.fuzz.campaign import Campaign
from opgauge.fuzz.drawing.aim import Aim
from opgauge.testing.op_table import OpTableTestCase


class FuzzTestCase(OpTableTestCase):
    """A subclass names its `engine`. Known findings pass.

    OPGAUGE_PROGRAMS says how many programs to draw, in place of the test's own number.
    """

    def assert_programs_are_right(self, count: int, seed: int = 0) -> None:
        count = int(os.environ.get("OPGAUGE_PROGRAMS", count))
        campaign = Campaign(self._workers, Aim(seed, features=self._workers.features), self._known)
        for _ in campaign.run(iter(range(count))):
            pass
        self.assertGreater(campaign.ledger.programs, count / 2, "the engine refused most programs")
        self._assert_nothing_unexpected(campaign.ledger.cases())
