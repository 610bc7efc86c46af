"""Training a tagger for a new language: on synthetic disfluencies, and then on model-labelled transcripts."""

import time
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.corpus.text import PlainTexts, TaggedText
from fillerdet.language.vocabulary import EVERYWHERE, plain_word
from fillerdet.runtime.progress import OnProgress
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tagger import TaggerSettings
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.text import teacher
from fillerdet.training.text.batches import LONGEST_WORDS, Batches, Pool, run_together
from fillerdet.training.text.fine_tuning import fluent_pool
from fillerdet.training.text.lexicon import build_lexicon
from fillerdet.training.text.module import TaggerModule, network_scores, save_tagger, with_scores
from fillerdet.training.text.network import TaggerNetwork, TaggerSize
from fillerdet.training.text.synthetic import Synthesizer

ENCODER, TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "FacebookAI/xlm-roberta-base"
LEARNING_RATE, STEPS, TEACHER_STEPS, TEACHER_PASSES = 3e-3, 1200, 500, 10
TEACHER_MINUTES, TEACHER_WORDS = 8, 1000
# The share of the time limit that each stage gets.
SHARE_SYNTHETIC, SHARE_TEACHER, SHARE_LABELLING, SHARE_LAST = 0.15, 0.5, 0.15, 0.2
WORDS_WORTH_THE_SYNTHETIC = 3000
PRACTICE_TEXTS, TEXTS_AT_ONCE = 6000, 1000
# A teacher that has seen no labels in the language predicts too few edits, so their odds are multiplied by this.
ODDS_WITHOUT_LABELS = 5
# Markers are learned only from a short list, so they must be surer.
THRESHOLDS = {FILLER_GROUP: 0.7, MARKER: 0.8, REPEAT: 0.5, REPAIR: 0.5, FRAGMENT: 0.7}
# A student is less sure than its teacher. These were chosen on French.
TAUGHT_THRESHOLDS = {REPEAT: 0.3, REPAIR: 0.3}


def practice_passages(
    fluent: Sequence[Sequence[str]], count: int, lexicon: Lexicon, language: str
) -> list[Sequence[str]]:
    """Add synthetic disfluencies to fluent sentences, for a teacher to label if there are few transcripts."""
    synthesizer = Synthesizer(lexicon, language, fluent, Random(0))
    chosen = synthesizer.random.choices(fluent, k=count)
    return [[word for word, _ in synthesizer.disfluent(words[:LONGEST_WORDS])] for words in chosen]


def emboldened(scores: np.ndarray, odds: float) -> np.ndarray:
    raised = scores * np.where(np.isin(TEXT_LABELS, (REPEAT, REPAIR)), odds, 1)
    return raised / (1 + (raised - scores).sum(axis=1, keepdims=True))


class NewLanguage:
    """The training stages of a new language. `borrowed` texts are labelled in other languages, for the teacher only."""

    def __init__(
        self,
        labelled: Sequence[TaggedText],
        borrowed: Sequence[TaggedText],
        plain: PlainTexts,
        settings: TaggerSettings,
        run: TrainingSettings,
        on_progress: OnProgress,
    ) -> None:
        self.borrowed, self.transcripts = borrowed, plain.transcripts
        self.settings, self.run, self.on_progress = settings, run, on_progress
        spoken = [*(text.words for text in labelled), *plain.fluent, *plain.transcripts]
        self.lexicon = build_lexicon(spoken, run.encoder or ENCODER, settings.fillers, with_encoders_words=False)
        self.synthetic = fluent_pool(
            [*labelled, *(TaggedText(words, [KEEP] * len(words)) for words in plain.fluent)], 1
        )
        # Synthetic disfluencies are more frequent and more odd than real ones, so they give way as labels grow.
        self.real = Pool(labelled, min(3, word_count(labelled) / WORDS_WORTH_THE_SYNTHETIC))

    def learn(self, module: TaggerModule, pools: Sequence[Pool], rate: float, share: float, steps: int) -> None:
        batches = Batches(
            [*map(run_together, pools)], self.lexicon, self.settings.language, self.run.seed, module.batch_words
        )
        steps = min(steps, max(1, round(share * self.run.max_steps))) if self.run.max_steps else steps
        module.learn(batches, rate, share * self.run.max_minutes, steps, self.on_progress)

    def trained_teacher(self, student: TaggerNetwork) -> TaggerNetwork:
        network = teacher.TeacherNetwork(student, self.run.encoder or TEACHER)
        # So that the teacher sees the other languages' fillers as fillers.
        own, others = self.settings.fillers[0], set(EVERYWHERE)
        borrowed = [
            replace(text, words=[own if plain_word(word) in others else word for word in text.words])
            for text in self.borrowed
        ]
        pools = [self.real._replace(weight=max(1, self.real.weight)), Pool(borrowed, 1.5), self.synthetic]
        enough = TEACHER_PASSES * word_count([*self.real.texts, *borrowed]) // teacher.TeacherModule.batch_words
        self.learn(
            teacher.TeacherModule(network), pools, teacher.LEARNING_RATE, SHARE_TEACHER, min(TEACHER_STEPS, 50 + enough)
        )
        return network

    def model_labelled(
        self, network: TaggerNetwork, passages: Sequence[Sequence[str]], odds: float
    ) -> list[TaggedText]:
        """Label as many of the passages as the time allows, with the network's scores."""
        texts, deadline = [], time.monotonic() + 60 * SHARE_LABELLING * self.run.max_minutes
        for first in range(0, len(passages), TEXTS_AT_ONCE):
            self.on_progress("labelling", first / len(passages))
            some = passages[first : first + TEXTS_AT_ONCE]
            scores = [emboldened(rows, odds) for rows in network_scores(network, self.lexicon, some)]
            texts += with_scores(some, scores)
            if time.monotonic() > deadline:
                break
        return texts

    def is_worth_a_teacher(self) -> bool:
        """Return whether there are enough labels and time for a teacher to help."""
        has_time = self.run.max_minutes >= TEACHER_MINUTES and not self.run.max_steps
        return has_time and word_count([*self.real.texts, *self.borrowed]) >= TEACHER_WORDS

    def fit(self) -> None:
        torch.manual_seed(self.run.seed)
        student, rate = (
            TaggerNetwork(TaggerSize(self.lexicon.vectors.shape[1])),
            self.run.learning_rate or LEARNING_RATE,
        )
        has_teacher = self.is_worth_a_teacher()
        share = SHARE_SYNTHETIC if has_teacher else 0.6 if self.transcripts else 1
        # A student that knew the labels by heart would leave the teacher's encoder nothing to learn.
        pools = [self.synthetic] if has_teacher else [self.real, self.synthetic]
        odds = 1 if self.real.texts else ODDS_WITHOUT_LABELS
        self.learn(TaggerModule(student), pools, rate, share, STEPS // 3)
        if has_teacher:
            fluent = [text.words for text in self.synthetic.texts]
            practice = practice_passages(
                fluent, min(PRACTICE_TEXTS, 5 * len(fluent)), self.lexicon, self.settings.language
            )
            texts = self.model_labelled(self.trained_teacher(student), [*self.transcripts, *practice], odds)
            spoken, made = texts[: len(self.transcripts)], texts[len(self.transcripts) :]
            pools = [self.real, Pool(spoken, 3), Pool(made, 3), self.synthetic._replace(weight=0.5)]
            self.learn(TaggerModule(student), pools, rate / 2, SHARE_LAST, STEPS // 2)
        elif self.transcripts:
            texts = self.model_labelled(student, self.transcripts, odds)
            self.learn(TaggerModule(student), [self.real, Pool(texts, 0.5), self.synthetic], rate / 3, 0.25, STEPS // 6)
        thresholds = self.settings.thresholds | (TAUGHT_THRESHOLDS if has_teacher else {})
        save_tagger(student, replace(self.settings, thresholds=thresholds), self.lexicon, self.run.output)


def word_count(texts: Sequence[TaggedText]) -> int:
    return sum(len(text.words) for text in texts)
