"""A real BERT that is small enough to build on the spot."""

import string
from functools import cache
from tempfile import TemporaryDirectory


def small_encoder():
    return _folder().name


@cache
def _folder():
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    folder = TemporaryDirectory()
    torch.manual_seed(0)
    BertTokenizer(vocab={token: place for place, token in enumerate(tokens)}).save_pretrained(folder.name)
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder.name)
    return folder
