"""Fine-tuning a tagger on a user's text."""

from collections.abc import Iterable, Sequence

import torch

from fillerdet.core.labels import UNSURE
from fillerdet.corpus.text import TaggedText
from fillerdet.runtime.progress import OnProgress
from fillerdet.text.tagging.tagger import read_lexicon
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.text.batches import BATCH_WORDS, Batches, Pool
from fillerdet.training.text.module import TaggerModule, load_tagger_network, save_tagger

LEARNING_RATE = 1.5e-3
# A small corpus is learned by heart long before the time is up.
MOST_PASSES, FEWEST_STEPS = 30, 60
SHARE_SYNTHETIC = 0.1


def fluent_pool(texts: Iterable[TaggedText], weight: float) -> Pool:
    """Return a pool of the texts' fluent versions, to add synthetic disfluencies to."""
    fluent = (text.fluent for text in texts if UNSURE not in text.tags)
    return Pool([TaggedText(words, [KEEP] * len(words)) for words in fluent if len(words) > 3], weight, is_fluent=True)


def fit_tagger(texts: Sequence[TaggedText], run: TrainingSettings, on_progress: OnProgress) -> None:
    assert run.start
    torch.manual_seed(run.seed)
    settings, lexicon = read_lexicon(run.start)
    network = load_tagger_network(run.start, lexicon)
    batches = Batches(
        [Pool(texts, 1 - SHARE_SYNTHETIC), fluent_pool(texts, SHARE_SYNTHETIC)], lexicon, settings.language, run.seed
    )
    enough = max(FEWEST_STEPS, MOST_PASSES * sum(len(text.words) for text in texts) // BATCH_WORDS)
    TaggerModule(network).learn(
        batches, run.learning_rate or LEARNING_RATE, run.max_minutes, run.max_steps or enough, on_progress
    )
    save_tagger(network, settings, lexicon, run.output)
