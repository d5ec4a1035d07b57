"""DINOv2, a vision transformer that was trained without labels (Oquab et al., 2023), run from its safetensors file."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from untaught.core.arrays import Array, Matrix
from untaught.core.pool import n_threads, threads

# The colour statistics of ImageNet, by which the model's inputs were scaled in training.
COLOUR_MEANS, COLOUR_DEVIATIONS = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255


class Dinov2:
    """The model for square pictures of one size."""

    def __init__(self, settings: Path, weights: Path, side: int) -> None:
        config = json.loads(settings.read_bytes())
        if config["model_type"] != "dinov2" or config.get("use_swiglu_ffn"):
            raise ValueError("it is not DINOv2 small, base or large")
        self._n_layers = config["num_hidden_layers"]
        self._n_heads = config["num_attention_heads"]
        self._patch = config["patch_size"]
        self._epsilon = config["layer_norm_eps"]
        self._weights = {name: tensor.float() for name, tensor in load_file(weights).items()}
        self._positions = _resized(self._weights["embeddings.position_embeddings"][0], side // self._patch)

    @torch.inference_mode()
    def embed(self, pixels: Array) -> Matrix:
        """For bytes shaped [row, column, colour]: the vector of the whole picture, and the average of its patches'."""
        colours = torch.from_numpy((pixels - COLOUR_MEANS) / COLOUR_DEVIATIONS).permute(2, 0, 1)
        patches = functional.unfold(colours, self._patch, stride=self._patch).T
        first = self._weights["embeddings.cls_token"][0]
        tokens = torch.cat([first, self._linear("embeddings.patch_embeddings.projection", patches)]) + self._positions
        for layer in (f"encoder.layer.{number}" for number in range(self._n_layers)):
            attended = self._attend(f"{layer}.attention", self._norm(f"{layer}.norm1", tokens))
            tokens += attended * self._weights[f"{layer}.layer_scale1.lambda1"]
            widened = functional.gelu(self._linear(f"{layer}.mlp.fc1", self._norm(f"{layer}.norm2", tokens)))
            tokens += self._linear(f"{layer}.mlp.fc2", widened) * self._weights[f"{layer}.layer_scale2.lambda1"]
        tokens = self._norm("layernorm", tokens)
        return torch.cat([tokens[0], tokens[1:].mean(dim=0)]).numpy()

    @staticmethod
    @contextmanager
    def on_one_thread() -> Generator[None]:
        """Hold PyTorch to the calling thread, so that pictures can run side by side on our pool."""
        before = torch.get_num_threads()
        with threads(n_threads()):  # or the pool would take this limit on OpenMP for the caller's
            torch.set_num_threads(1)
            try:
                yield
            finally:
                torch.set_num_threads(before)

    def _attend(self, name: str, tokens: Tensor) -> Tensor:
        query, key, value = (
            self._linear(f"{name}.attention.{part}", tokens).view(1, len(tokens), self._n_heads, -1).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        mixed = functional.scaled_dot_product_attention(query, key, value)
        return self._linear(f"{name}.output.dense", mixed.transpose(1, 2).reshape(len(tokens), -1))

    def _linear(self, name: str, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, self._weights[f"{name}.weight"].flatten(1), self._weights[f"{name}.bias"])

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        weight = self._weights[f"{name}.weight"]
        bias = self._weights[f"{name}.bias"]
        return functional.layer_norm(tokens, weight.shape, weight, bias, self._epsilon)


def _resized(positions: Tensor, n_across: int) -> Tensor:
    """The position vectors for another grid of patches. The first belongs to the whole picture."""
    trained = round((len(positions) - 1) ** 0.5)
    grid = positions[1:].T.reshape(1, -1, trained, trained)
    return torch.cat([positions[:1], functional.interpolate(grid, n_across, mode="bicubic")[0].flatten(1).T])
