import numpy as np
import torch

from experiments.recipes.text.auxiliary import GAP, broken
from experiments.recipes.text.encoder import EncoderSettings, EncoderTagger
from experiments.recipes.text.fluent import fluent, parallel_clauses
from experiments.sentences.patterns import tagged
from fillerdet.text.tagging.encoder import TextEncoder
from fillerdet.training.text.network import TaggerNetwork, TaggerSize


def test_the_saved_encoder_gives_each_passage_the_states_that_a_padded_batch_gave(tmp_path):
    network = EncoderTagger(TaggerNetwork(TaggerSize()), EncoderSettings(layers=1)).eval()
    for name, content in network.encoder_files().items():
        (tmp_path / name).write_bytes(content)
    passages = ["we went to town".split(), "Unquestionably, Szczecin's far, no?".split()]
    with torch.no_grad():
        states = network.encoded(passages)[0].numpy()
    for words, trained in zip(passages, states, strict=True):
        assert np.corrcoef(TextEncoder(tmp_path).encoded(words).states.ravel(), trained.ravel())[0, 1] > 0.99


def test_a_broken_sentence_marks_the_word_after_its_gap():
    words = "a b c d e f g".split()
    for text in broken([fluent(words)] * 20):
        (at,) = np.flatnonzero(text.auxiliary[:, GAP])
        assert text.words[:at] == words[:at]
        assert text.words[at:] == words[at - len(text.words) :] != words[at:]


def test_sentences_that_begin_alike_are_joined():
    (text,) = parallel_clauses(fluent(own.split()) for own in ("We sell tea.", "We sell cake.", "They sell jam."))
    assert " ".join(text.words) in ("We sell tea, we sell cake.", "We sell cake, we sell tea.")


def test_brackets_give_the_tags():
    tags = tagged("[We,] <uh,> we go [to th-] {no,} home.").tags
    assert tags == ["repeat", "filler", "keep", "keep", "repair", "fragment", "marker", "keep"]
