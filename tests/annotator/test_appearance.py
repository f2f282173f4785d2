from io import BytesIO

import numpy as np
from PIL import Image
from skimage import data

from picmesh_services.annotator import appearance


def histograms(pixels):
    jpeg = BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG")
    return appearance.histograms(jpeg.getvalue())


def test_each_channel_has_four_tones():
    pixels = np.uint8([[[0, 0, 63], [0, 0, 64], [255, 0, 0], [255, 255, 255], [192, 192, 192]]])
    counts = appearance.colour_histogram(pixels)
    assert {n: counts[n] for n in np.flatnonzero(counts)} == {0: 1, 1: 1, 48: 1, 63: 2}


def test_descriptors_count_for_their_nearest_word():
    codebook = np.float32([[0, 0], [10, 0], [0, 10]])
    descriptors = np.float32([[1, 1], [6, 0], [20, 1]])
    assert appearance.word_histogram(descriptors, codebook).tolist() == [1, 2, 0]


def test_a_blank_picture_has_colours_but_no_visual_words():
    words, colours = histograms(np.zeros((30, 40), np.uint8))
    assert words.tolist() == [0] * appearance.VISUAL_WORDS
    assert colours[0] == 30 * 40


def test_visual_words_survive_a_turn():
    pictures = (data.brick(), np.rot90(data.brick()), data.grass())
    likeness = np.corrcoef([histograms(picture[:200, :200])[0] for picture in pictures])
    assert likeness[0, 1] > likeness[0, 2] + 0.2
