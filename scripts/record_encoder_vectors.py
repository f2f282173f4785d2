"""Records what the publisher's implementation makes of the tests' pictures and texts.

    uv run --with torch,transformers python -m scripts.record_encoder_vectors

It uses none of the embedder's code, so the tests compare two independent implementations.
"""

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from tests.embedder.samples import RECORDED, TEXTS, pictures

MODEL = "google/siglip2-base-patch16-224"


def main() -> None:
    model = AutoModel.from_pretrained(MODEL).eval()
    pixels = AutoImageProcessor.from_pretrained(MODEL)(
        list(pictures().values()), return_tensors="pt"
    )
    # The model was trained on lower case, padded to 64 and not masked.
    ids = AutoTokenizer.from_pretrained(MODEL)(
        [text.lower() for text in TEXTS],
        padding="max_length",
        truncation=True,
        max_length=64,
        return_tensors="pt",
    ).input_ids
    with torch.no_grad():
        output = model(input_ids=ids, pixel_values=pixels.pixel_values)
    np.savez_compressed(
        RECORDED,
        pictures=output.image_embeds.numpy().astype(np.float16),
        texts=output.text_embeds.numpy().astype(np.float16),
        ids=ids.numpy(),
    )


if __name__ == "__main__":
    main()
