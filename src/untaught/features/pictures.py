"""Pictures as coordinates, from a pretrained model."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from untaught.core.arrays import Indices, Matrix
from untaught.core.errors import InputError
from untaught.core.pool import run_blocks
from untaught.features.compaction import Compaction, fit_compaction, unit_length
from untaught.features.origin import Origin
from untaught.features.pretrained import MediaOptions, ModelKind, Pretrained
from untaught.tables.formats.pictures import SIDE, SMALL_SIDE, opened
from untaught.tables.table import Column

if TYPE_CHECKING:
    from untaught.features.vision import Dinov2

IMAGES = ModelKind(
    extra="images",
    noun="image",
    default="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    files=("config.json", "model.safetensors"),
)
WHITENING = 0.5  # the first few axes hold the coarsest contrasts, and would drown out the rest
ENOUGH_TO_WHITEN = 400  # among fewer pictures, the faint axes are mostly chance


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

    def vectors(self, column: Column) -> tuple[Matrix, Indices]:
        """A vector for each distinct picture, and each row's place among them."""
        places = column.values.rank("dense").to_numpy().astype(np.int64) - 1
        return embed_pictures(self.model, tuple(column.values.unique().sort()), self.side), places

    def encode(self, column: Column) -> Matrix:
        """One row for each origin."""
        return self.compaction.apply(*self.vectors(column)) * self.weight

    def is_sound(self) -> bool:
        return 0 < self.side <= 1024


def fit_pictures(column: Column, weight: float, options: MediaOptions) -> tuple[PictureCoder, Matrix]:
    """The coder, and what its `encode` would give for these rows. Copies of a picture count once."""
    model = IMAGES.choose(options.image_model)
    pictures = tuple(column.values.unique().sort())
    # Blowing small pictures up any further would triple the time, and add no detail.
    side = SMALL_SIDE if np.median([opened(picture).width for picture in pictures]) <= SMALL_SIDE else SIDE
    vectors = embed_pictures(model, pictures, side)
    compaction = fit_compaction(vectors, whitening=WHITENING * min(len(vectors) / ENOUGH_TO_WHITEN, 1))
    if compaction is None:
        raise InputError("All the pictures are the same. Comparing takes at least two that differ.")
    coder = PictureCoder(column.spec.name, weight, model, side, compaction)
    return coder, coder.encode(column)


@lru_cache(1)  # grouping and the search for anomalies ask for the same pictures
def embed_pictures(model: Pretrained, files: tuple[bytes, ...], side: int) -> Matrix:
    """A vector of unit length for each picture. They run one at a time, so none depends on another."""
    network = _load(model, side)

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
