import numpy as np
import polars as pl
import pytest

import untaught


@pytest.mark.parametrize("seed", range(4))
def test_a_swapped_label_is_ordinary_and_strange_labels_are_not(seed):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 9)
    labels = [";".join(random.choice(list("abcdefgh"), 4, replace=False, p=shares / shares.sum())) for _ in range(1000)]
    frame = pl.DataFrame({"tags": [*labels, "a;x;y;z"], "height": random.normal(size=1001)})
    flagged = untaught.find_anomalies(frame, roles={"tags": "set"}).rows["flagged"]
    assert flagged[-1]
    assert flagged[:-1].sum() <= 2
