"""A tagger for a new language: from synthetic disfluencies in fluent text, any labels, and then its own labels."""

from collections.abc import Sequence

import torch

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.core.progress import OnProgress
from fillerdet.corpus.text import PlainTexts, TaggedText
from fillerdet.text.rules import RuleTagger
from fillerdet.text.tagger import KEEP, TaggerSettings, decided
from fillerdet.training.settings import TrainingSettings
from fillerdet.training.text.batches import Batches, Pool
from fillerdet.training.text.lexicon import build_lexicon
from fillerdet.training.text.module import TaggerModule, network_scores, save_tagger
from fillerdet.training.text.network import TaggerNetwork, TaggerSize
from fillerdet.training.text.train import fluent_pool

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LEARNING_RATE, STEPS, WORDS_WORTH_THE_SYNTHETIC = 3e-3, 600, 3000
# Markers are learned only from a short list, so they must be surer.
THRESHOLDS = {FILLER_GROUP: 0.7, MARKER: 0.8, REPEAT: 0.5, REPAIR: 0.6, FRAGMENT: 0.7}


def fit_new_language(
    labelled: Sequence[TaggedText],
    plain: PlainTexts,
    language: str,
    fillers: tuple[str, ...],
    run: TrainingSettings,
    on_progress: OnProgress,
) -> None:
    torch.manual_seed(run.seed)
    settings = TaggerSettings(language, fillers, THRESHOLDS)
    spoken = [*(text.words for text in labelled), *plain.fluent, *plain.transcripts]
    lexicon = build_lexicon(spoken, run.encoder or ENCODER, fillers, with_encoders_words=False)
    network = TaggerNetwork(TaggerSize(lexicon.vectors.shape[1]))
    fluent = [*labelled, *(TaggedText(words, [KEEP] * len(words)) for words in plain.fluent)]

    def learn(share: float, *pools: Pool) -> None:
        batches, steps = Batches(pools, lexicon, language, run.seed), max(1, round(share * (run.max_steps or STEPS)))
        rate = (run.learning_rate or LEARNING_RATE) * share
        TaggerModule(network).learn(batches, rate, share * run.max_minutes, steps, on_progress)

    # Synthetic disfluencies are more frequent and more odd than real ones, so they give way as labels grow.
    real = Pool(labelled, sum(len(text.words) for text in labelled) / WORDS_WORTH_THE_SYNTHETIC)
    learn(0.7 if plain.transcripts else 1, real, fluent_pool(fluent, 1))
    if plain.transcripts:
        own, rules = [], RuleTagger(language)
        for words, scores in zip(plain.transcripts, network_scores(network, lexicon, plain.transcripts), strict=True):
            # A plain repeat that it missed would otherwise be learned as fluent.
            pairs = zip(decided(words, scores, settings, lexicon), rules.tags_of(words), strict=True)
            own.append(TaggedText(words, [ruled.label if tag.label == KEEP else tag.label for tag, ruled in pairs]))
        learn(0.3, real, Pool(own, 0.4), fluent_pool(fluent, 1))
    save_tagger(network, settings, lexicon, run.output)
