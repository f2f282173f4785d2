"""Fits what token merging knows of how the picture's vector depends on each token.

    uv run --with torch,transformers python -m scripts.fit_salience DATA

It takes gradients through the publisher's implementation, on pictures of the train splits. Raise
`REVISIONS["fast"]` in the embedder's model.py afterwards.
"""

import argparse
from pathlib import Path

import numpy as np

from picmesh_services.embedder.model import LAYERS, REPOSITORY, WIDTH
from picmesh_services.embedder.recipes import DATA
from picmesh_services.embedder.weights import Floats
from scripts.calibrate_encoder import pixels
from scripts.training import train_files

RIDGE = 300
# The ridge penalty would otherwise fall hard on the one feature whose spread is small.
DEVIATION_GAIN = 5


def trace(files: list[Path]) -> tuple[Floats, Floats]:
    """The tokens before each MLP, and the gradient there of a random projection of the vector.

    Both have shape (pictures, LAYERS, PATCHES, WIDTH).
    """
    import torch
    from transformers import SiglipVisionModel

    torch.manual_seed(0)
    model = SiglipVisionModel.from_pretrained(REPOSITORY).eval().requires_grad_(False)
    seen = []
    for name, module in model.named_modules():
        if name.endswith("layer_norm2"):
            module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    tokens, gradients = [], []
    for file in files:
        seen.clear()
        values = (torch.tensor(pixels(file)).permute(2, 0, 1)[None] / 127.5 - 1).requires_grad_()
        vector = torch.nn.functional.normalize(model(pixel_values=values).pooler_output)
        gradients.append(torch.cat(torch.autograd.grad(vector[0] @ torch.randn(WIDTH), seen)))
        tokens.append(torch.cat(seen).detach())
    return torch.stack(tokens).numpy(), torch.stack(gradients).numpy()


def fit(tokens: Floats, gradients: Floats) -> Floats:
    """One layer's `Salience`, its fields end to end, from shapes (pictures, PATCHES, WIDTH)."""
    lengths = np.linalg.norm(gradients, axis=-1, keepdims=True)
    channels = np.sqrt(np.mean(np.square(gradients / lengths), axis=(0, 1)))

    deviation = tokens.std(axis=-1, keepdims=True)
    normal = (tokens - tokens.mean(axis=-1, keepdims=True)) / deviation
    table = np.concatenate([normal, DEVIATION_GAIN * np.log(deviation), np.log(lengths)], axis=-1)
    # Tokens compete only within a picture.
    table = (table - table.mean(axis=1, keepdims=True)).reshape(-1, WIDTH + 2)
    features, target = table[:, :-1], table[:, -1]
    slope = np.linalg.solve(features.T @ features + RIDGE * np.eye(WIDTH + 1), features.T @ target)
    slope[-1] *= DEVIATION_GAIN
    return np.concatenate([channels, slope], dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tokens, gradients = trace(
        train_files(data, "tags")[100:180] + train_files(data, "kinds")[30:50]
    )
    layers = [fit(tokens[:, index], gradients[:, index]) for index in range(LAYERS)]
    np.save(DATA / "salience.npy", layers)


if __name__ == "__main__":
    main()
