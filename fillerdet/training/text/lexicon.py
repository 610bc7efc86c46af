"""Building a lexicon from a corpus's words and a pretrained encoder's embeddings."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from transformers import AutoModel

from fillerdet.language.vocabulary import plain_word
from fillerdet.runtime.pretrained import loading, pretrained, pretrained_tokenizer
from fillerdet.text.tagging.features import CUT_OFF, Lexicon
from fillerdet.training.text.network import TaggerSize

MOST_WORDS = 30_000


def build_lexicon(
    spoken: Iterable[Sequence[str]], encoder: str, fillers: Collection[str], with_encoders_words: bool
) -> Lexicon:
    """Build the lexicon. `with_encoders_words` adds the encoder's whole words, which suits a monolingual encoder."""
    with loading(encoder, "--encoder"):
        tokenizer = pretrained_tokenizer(encoder)
        table = pretrained(AutoModel.from_pretrained, encoder).get_input_embeddings().weight.detach()
    counts = Counter(plain_word(token) for tokens in spoken for token in tokens if not CUT_OFF.search(token))
    known = tokenizer.convert_ids_to_tokens(range(len(tokenizer))) if with_encoders_words else []
    # Words that come once stay unknown, so that training meets unknown words too.
    listed = [word for word, count in counts.most_common() if count > 1 and word] + [
        word for word in known if word.isalnum() and word.isascii()
    ]
    words = list(dict.fromkeys(listed))[: MOST_WORDS - 1]
    vectors = np.stack(
        [
            table[pieces or [0]].mean(dim=0).float().numpy()
            for pieces in tokenizer(words, add_special_tokens=False)["input_ids"]
        ]
    )
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The common words count most in choosing the directions to keep.
    weights = (np.arange(len(words))[:, None] + 200.0) ** -0.35
    vectors -= (weights * vectors).sum(axis=0) / weights.sum()
    reduced = vectors @ np.linalg.eigh((weights * vectors).T @ (weights * vectors))[1][:, -TaggerSize.vector_columns :]
    rounded = np.round(127 * reduced / np.abs(reduced).max(axis=1, keepdims=True)).astype(np.int8)
    return Lexicon(["", *words], np.pad(rounded, ((1, 0), (0, 0))), set(fillers))
