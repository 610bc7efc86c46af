"""`train --task text --rewrite`: train a rewriter, and score it. Only the training itself imports torch."""

from collections.abc import Sequence
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.corpus.text import TaggedText, read_text_corpus, with_text_splits
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.language.identification import language_code
from fillerdet.language.vocabulary import plain_words
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.text.choosing import cleaner_for, tagger_for
from fillerdet.text.rewriting.rewriter import LONGEST_WORDS, NETWORK_FOLDER, is_rewriter, read_rewriter_settings
from fillerdet.training.common.result import TrainingResult, check_can_train
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.text.train_tagger import text_gains

NETWORK = "google-t5/t5-small"
MOST_HELD_OUT = 1000

Pair = tuple[Sequence[str], Sequence[str]]


def train_rewriter(
    corpus: StrPath,
    run: TrainingSettings,
    language: str | None,
    dry_run: bool,
    on_progress: OnProgress,
    on_note: OnNote,
) -> TrainingResult:
    """Train a rewriter. `run.start` is a rewriter's folder, or a sequence-to-sequence model's name or folder."""
    texts = with_text_splits(read_text_corpus(corpus))
    pairs = pairs_in([text for text in texts if text.split == TRAIN])
    held_out = [text for text in texts if text.split == DEV][:MOST_HELD_OUT]
    on_note(
        (summary := f"{len(pairs)} pairs of up to {LONGEST_WORDS} words train, and {len(held_out)} are held out") + "\n"
    )
    if dry_run:
        return TrainingResult(summary)
    if not any(plain_words(said) != plain_words(clean) for said, clean in pairs):
        raise FillerdetError(f"{corpus}: a rewriter needs pairs of up to {LONGEST_WORDS} words whose two sides differ")
    require_extra("asr", "transformers")
    check_can_train(run)
    if (run.output / NETWORK_FOLDER).exists() and not is_rewriter(run.output):
        raise FillerdetError(f"{run.output / NETWORK_FOLDER}: would be replaced; choose another folder")
    start = run.start or Path(NETWORK)
    if is_rewriter(start):
        start, language = start / NETWORK_FOLDER, language or read_rewriter_settings(start).language
    tagger = tagger_for(language, None)

    from fillerdet.training.text.rewriter import fit_rewriter

    fit_rewriter(pairs, start.as_posix(), language_code(language), run, on_progress)
    on_progress("scoring", 1)
    return TrainingResult(summary, run.output, text_gains(held_out, tagger, cleaner_for(None, run.output)))


def pairs_in(texts: Sequence[TaggedText]) -> list[Pair]:
    pairs = ((text.words, text.reference) for text in texts if len(text.words) <= LONGEST_WORDS)
    return [(said, clean) for said, clean in pairs if clean is not None]
