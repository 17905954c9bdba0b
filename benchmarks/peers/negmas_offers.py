"""Prints NegMAS's offers a CPU second, for two boulware negotiators with 100 steps.

python benchmarks/peers/negmas_offers.py SECONDS SIZES WEIGHTS

The last two are JSON lists, with an item for each issue. NegMAS is at its fastest: its checks and
callbacks are off, each side sorts its outcomes once, and neither that nor the imports are timed.
"""

import json
import sys
import warnings
from time import process_time

from negmas import AspirationNegotiator, SAOMechanism, make_issue, make_os
from negmas.preferences import LinearAdditiveUtilityFunction
from negmas.preferences.inv_ufun import PresortingInverseUtilityFunction
from negmas.preferences.value_fun import AffineFun


class Side:
    def __init__(self, space, scores, weights):
        self.utility = LinearAdditiveUtilityFunction(
            scores, weights, outcome_space=space, reserved_value=0.0
        )
        self.ranking = PresortingInverseUtilityFunction(self.utility, rational_only=True)
        self.ranking.init()
        self.ranking.init = lambda: None  # each new negotiator would sort again

    def join(self, mechanism):
        negotiator = AspirationNegotiator(ufun_inverter=lambda utility: self.ranking)
        mechanism.add(negotiator, ufun=self.utility)


def offers_in_a_match(space, sides):
    mechanism = SAOMechanism(
        outcome_space=space, n_steps=100, check_offers=False, extra_callbacks=False, sync_calls=True
    )
    for side in sides:
        side.join(mechanism)
    assert mechanism.run().agreement is not None
    return len(mechanism.extended_trace)


def main(seconds, sizes, weights):
    space = make_os([make_issue(size) for size in sizes])
    seller = Side(space, [AffineFun(1 / (size - 1), 0) for size in sizes], weights)
    buyer = Side(space, [AffineFun(-1 / (size - 1), 1) for size in sizes], weights[::-1])
    offers_in_a_match(space, (seller, buyer))
    offers = 0
    start = process_time()
    while process_time() < start + seconds:
        offers += offers_in_a_match(space, (seller, buyer))
    print(offers / (process_time() - start))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*map(json.loads, sys.argv[1:]))
