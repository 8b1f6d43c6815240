"""BLEU-1, METEOR and ROUGE-L on TweetQA dev, as the Topic Knowledge Reader paper gives them."""

Figures = tuple[float | None, float, float]

_TKR = (68.7, 64.7, 70.6)
PUBLISHED: dict[str, Figures] = {
    "Extractive upper bound": (None, 68.8, 74.3),
    "Query Matching": (None, 12.0, 17.0),
    "BiDAF": (None, 31.6, 38.9),
    "Generative QA": (None, 32.1, 39.5),
    "BERT Generation": (48.5, 42.0, 51.8),
    "BERT Extraction": (61.0, 58.4, 64.2),
    "Knowledge Concat": (65.5, 61.6, 67.9),
    "KAR": (66.9, 63.2, 68.9),
    "TKR": _TKR,
    "No score scaling": (68.0, 64.3, 70.0),
    "No self-attention": (67.9, 64.0, 69.7),
    "No word aggregation": (68.1, 64.1, 70.1),
    "No LSTM": (68.4, 64.5, 70.3),
    "k = 8": _TKR,  # the others are only drawn
    "F1 ≥ 1": (67.0, 63.5, 69.1),
    "F1 ≥ 0.8": (67.9, 64.3, 69.2),
    "F1 ≥ 0.6": _TKR,
    "F1 ≥ 0.4": (68.2, 64.2, 70.3),
    "F1 ≥ 0.2": (67.3, 63.3, 69.3),
    "F1 > 0": (67.1, 63.0, 69.2),
}
