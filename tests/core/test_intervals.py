from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from fillerdet.core.intervals import Interval, difference, gaps, intersection, overlapping, union

INTERVALS = st.lists(
    st.tuples(st.integers(0, 40), st.integers(1, 8)).map(lambda pair: Interval(pair[0], sum(pair))), max_size=8
)


def points(intervals):
    return {point for start, end in intervals for point in range(start, end)}


@given(INTERVALS, INTERVALS)
def test_the_algebra_is_that_of_sets(first, second):
    assert points(union(first)) == points(first)
    assert all(earlier.end < later.start for earlier, later in pairwise(union(first)))
    assert points(difference(first, second)) == points(first) - points(second)
    assert points(intersection(first, second)) == points(first) & points(second)
    assert points(gaps(first, Interval(5, 30))) == set(range(5, 30)) - points(first)
    ordered = sorted(second)
    expected = [
        [index for index, other in enumerate(ordered) if points([interval]) & points([other])] for interval in first
    ]
    assert overlapping(first, ordered) == expected
