import sys

import pytest

from untaught.core.frame_room import with_frame_room

resource = pytest.importorskip("resource")
N_CALLS = 500


def leaf(*, a=0, b=0, c=0, d=0, e=0, f=0, g=0, h=0, i=0, j=0):
    """Its frame is larger than that of `faults_at`, so at some depth it is the one that starts a chunk."""
    return a, b, c, d, e, f, g, h, i, j


def faults_at(depth):
    if depth:
        return faults_at(depth - 1)
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    for _ in range(N_CALLS):
        leaf()
    return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts a thread's page faults")
def test_at_no_depth_does_each_call_take_fresh_memory():
    assert with_frame_room(lambda: max(map(faults_at, range(300)))) < N_CALLS / 2
