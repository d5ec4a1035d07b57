"""A counterparty that many keys try and none goes back to, where its like have regulars."""

import numpy as np
import polars as pl

from untaught.anomaly.grouping import totals
from untaught.anomaly.logs.log import NEAR_KM, Log
from untaught.anomaly.logs.runs import Suspicion
from untaught.core.arrays import Indices
from untaught.core.wording import clipped

FEWEST_KEYS = 8
FEWEST_PEERS = 5
PEER_QUANTILE = 0.8  # it is held against the peers that have the fewest regulars


def one_off(log: Log) -> Suspicion:
    """Travellers seldom go back anywhere, so they are no evidence."""

    def describe(rows: Indices) -> str:
        key = clipped(log.columns.key)
        party = clipped(log.columns.counterparty or "")
        return f"{len(rows):,} {log.noun}s with one {party}, to which no {key} ever returns"

    parties = log.counterparties
    visitors = 1 / totals(log.pairs)
    n_keys = np.bincount(parties, visitors)
    shares = np.bincount(parties, visitors * log.is_new) / n_keys
    kinds = np.zeros(len(n_keys), np.int64)
    kinds[parties] = log.kinds
    peers = pl.DataFrame({"kind": kinds, "share": np.where(n_keys >= FEWEST_KEYS, shares, np.nan)}, nan_to_null=True)
    share = pl.col("share")
    usual = pl.when(share.count() >= FEWEST_PEERS).then(share.quantile(PEER_QUANTILE, "lower")).otherwise(1.0)
    chances = peers.select(usual.over("kind")).to_series().to_numpy().clip(min=0.2)
    n_local = np.bincount(parties, visitors * ~(log.from_home > NEAR_KM))
    return Suspicion((-np.log(chances) * n_local * (shares > 1 - 1e-9))[parties], parties, describe)
