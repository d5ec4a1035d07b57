import numpy as np

from tests.stories import draw, needs_images
from untaught.features.pictures import IMAGES

pytestmark = needs_images


def test_the_network_is_pytorchs_own_transformer_with_the_same_weights():
    import torch
    from safetensors.torch import load_file

    from untaught.features.vision import COLOUR_DEVIATIONS, COLOUR_MEANS, Dinov2, _resized

    settings, file = IMAGES.paths(IMAGES.choose(None))
    weights, pixels = load_file(file), np.asarray(draw(0, 0, 56))
    colours = torch.from_numpy((pixels - COLOUR_MEANS) / COLOUR_DEVIATIONS).permute(2, 0, 1)
    kernel, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
    patches = torch.nn.functional.conv2d(colours, kernel, bias, stride=14).flatten(1).T
    tokens = torch.cat([weights["embeddings.cls_token"][0], patches])
    tokens += _resized(weights["embeddings.position_embeddings"][0], 4)
    layer = torch.nn.TransformerEncoderLayer(384, 6, 1536, 0, "gelu", 1e-6, norm_first=True)
    for number in range(12):
        own, state = {name.removeprefix(f"encoder.layer.{number}."): value for name, value in weights.items()}, {}
        for part, shape in (("weight", (-1, 1)), ("bias", (-1,))):
            first, second = (own[f"layer_scale{at}.lambda1"].view(shape) for at in (1, 2))
            heads = [own[f"attention.attention.{name}.{part}"] for name in ("query", "key", "value")]
            state |= {
                f"self_attn.in_proj_{part}": torch.cat(heads),
                f"self_attn.out_proj.{part}": own[f"attention.output.dense.{part}"] * first,
                f"linear1.{part}": own[f"mlp.fc1.{part}"],
                f"linear2.{part}": own[f"mlp.fc2.{part}"] * second,
                **{f"norm{at}.{part}": own[f"norm{at}.{part}"] for at in (1, 2)},
            }
        layer.load_state_dict(state)
        tokens = layer(tokens).detach()
    tokens = torch.nn.functional.layer_norm(tokens, [384], weights["layernorm.weight"], weights["layernorm.bias"], 1e-6)
    expected = np.r_[tokens[0].numpy(), tokens[1:].mean(dim=0).numpy()]
    np.testing.assert_allclose(Dinov2(settings, file, 56).embed(pixels), expected, atol=1e-3)
