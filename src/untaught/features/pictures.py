"""Pictures as coordinates, from a pretrained model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from untaught.core.arrays import Matrix
from untaught.core.errors import InputError
from untaught.core.pool import run_blocks
from untaught.features.compaction import Compaction, fit_compaction, unit_length
from untaught.features.origin import Origin
from untaught.features.pretrained import MediaOptions, ModelKind, Pretrained
from untaught.tables.picture_files import SIDE, SMALL_SIDE, opened
from untaught.tables.table import Column

if TYPE_CHECKING:
    from untaught.features.vision import Dinov2

IMAGES = ModelKind("images", "image", "facebook/dinov2-small", ("config.json", "model.safetensors"))
WHITENING = 0.5  # the first few axes hold the coarsest contrasts, and would drown out the rest


@dataclass(frozen=True)
class PictureCoder:
    """A column of pictures."""

    source: str
    weight: float
    model: Pretrained
    side: int  # in pixels, as the model sees the pictures
    compaction: Compaction

    @property
    def origins(self) -> tuple[Origin, ...]:
        return self.compaction.origins(self.source, self.weight)

    @property
    def treatment(self) -> str:
        return "Cut to a square, then compared by the image model."

    @property
    def note(self) -> str:
        return f"The pictures were compared by the image model {self.model.title}."

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return self.compaction.apply(embed_pictures(self.model, column.values, self.side)).T * self.weight


def fit_pictures(
    column: Column, weight: float, options: MediaOptions, *, for_anomalies: bool
) -> tuple[PictureCoder, Matrix]:
    """The coder, and what its `encode` would give for these rows. Copies of a picture count once."""
    model = IMAGES.choose(options.image_model)
    pictures = column.values.unique().sort()
    # Blowing small pictures up any further would triple the time, and add no detail.
    side = SMALL_SIDE if np.median([opened(picture).width for picture in pictures]) <= SMALL_SIDE else SIDE
    vectors = embed_pictures(model, pictures, side)
    compaction = fit_compaction(vectors, whitening=WHITENING, for_anomalies=for_anomalies)
    if compaction is None:
        raise InputError("All the pictures are the same. Comparing takes at least two that differ.")
    rows = compaction.apply(vectors)[column.values.rank("dense").to_numpy() - 1]
    return PictureCoder(column.spec.name, weight, model, side, compaction), rows.T * weight


def embed_pictures(model: Pretrained, pictures: pl.Series, side: int) -> Matrix:
    """A vector of unit length for each picture. They run one at a time, so none depends on another."""
    network, files = _load(model, side), pictures.to_list()

    def embed(at: int, _: int) -> Matrix:
        return network.embed(np.asarray(opened(files[at]).resize((side, side))))

    with network.on_one_thread():
        return unit_length(np.array(run_blocks(embed, len(files), "Looking at the pictures")))


@cache
def _load(model: Pretrained, side: int) -> Dinov2:
    settings, weights = IMAGES.paths(model)
    from safetensors import SafetensorError

    from untaught.features.vision import Dinov2

    try:
        network = Dinov2(settings, weights, side)
        network.embed(np.zeros((side, side, 3), np.uint8))
    except (SafetensorError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise IMAGES.unusable(error) from error
    return network
