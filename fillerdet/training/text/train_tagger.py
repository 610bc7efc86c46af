"""`train --task text`: train a tagger, and score it. Only the training itself imports torch."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fillerdet.core.errors import FillerdetError
from fillerdet.core.labels import UNSURE
from fillerdet.corpus.text import TAGS, PlainTexts, TaggedText, read_plain_texts, read_text_corpus, with_text_splits
from fillerdet.corpus.types import DEV, TEST, TRAIN
from fillerdet.evaluation.text import GROUPS, cleaning_figures
from fillerdet.formats.escaping import aligned
from fillerdet.language.identification import FLOOR, language_chances, language_code
from fillerdet.language.vocabulary import FILLERS_OF, fillers_of, spelling, squeezed
from fillerdet.runtime.extras import require_extra
from fillerdet.runtime.files import StrPath
from fillerdet.runtime.progress import OnNote, OnProgress
from fillerdet.text.choosing import Cleaner
from fillerdet.text.tagging.tagger import Tagger, TaggerSettings
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.common.result import Gain, TrainingResult, check_can_train
from fillerdet.training.common.settings import TrainingSettings

FEWEST_LINES, OTHER_ODDS = 20, 5


def train_tagger(
    corpus: StrPath,
    run: TrainingSettings,
    language: str | None,
    fillers: Sequence[str],
    dry_run: bool,
    on_progress: OnProgress,
    on_note: OnNote,
) -> TrainingResult:
    """Fine-tune the tagger in `run.start`, or without one train a tagger for a new `language`."""
    texts, borrowed = read_text_corpus(corpus, may_be_empty=not run.start), []
    if not run.start:
        others = sources_in_other_languages(texts, language_code(language))
        borrowed = [text for text in texts if text.source in others and text.split in ("", TRAIN)]
        texts = [text for text in texts if text.source not in others]
    texts = with_text_splits(texts)
    plain = PlainTexts([], []) if run.start else read_plain_texts(corpus)
    splits = {split: [text for text in texts if text.split == split] for split in (TRAIN, DEV, TEST)}
    counts = {split: Counter(tag for text in own for tag in text.tags) for split, own in splits.items()}
    rows = [[split, len(own), *(counts[split][tag] for tag in TAGS)] for split, own in splits.items() if own]
    lines = [aligned([["split", "texts", *TAGS], *rows])] if rows else []
    lines += [] if run.start else [f"{len(plain.fluent)} fluent lines, and {len(plain.transcripts)} of transcripts"]
    lines += [f"{len(borrowed)} labelled texts in other languages"] if borrowed else []
    on_note((summary := "\n".join(lines)) + "\n")
    if dry_run:
        return TrainingResult(summary)
    check_can_train(run)
    before = Tagger(run.start) if run.start else None
    if before:
        if not all(counts[split].keys() - {KEEP, UNSURE} for split in (TRAIN, DEV)):
            raise FillerdetError(f"{corpus}: training needs disfluent words in what trains and in what is held out")
        from fillerdet.training.text.fine_tuning import fit_tagger

        fit_tagger(splits[TRAIN], run, on_progress)
    else:
        code = language_code(language)
        known = (*fillers_of(code), *(squeezed(spelling(word)) for word in fillers))
        if not known:
            raise FillerdetError(f"the fillers of {code} are not known; name them, as --fillers eh,ehm")
        if sum(len(words) > 3 for words in (*plain.fluent, *(text.words for text in splits[TRAIN]))) < FEWEST_LINES:
            raise FillerdetError(
                f"{corpus}: a new language needs a .txt file with {FEWEST_LINES} fluent sentences or more"
            )
        require_extra("asr", "transformers")
        from fillerdet.training.text.language import THRESHOLDS, NewLanguage

        NewLanguage(splits[TRAIN], borrowed, plain, TaggerSettings(code, known, THRESHOLDS), run, on_progress).fit()

    return TrainingResult(summary, run.output, text_gains(splits[DEV], before, Tagger(run.output)))


def sources_in_other_languages(texts: Sequence[TaggedText], language: str) -> set[str]:
    """Return the sources that are surely in another language."""
    words: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        words[text.source] += text.words

    def is_other(source: str) -> bool:
        chances = language_chances(words[source])
        best = next(iter(chances))
        # A language that the identifier lacks passes for a neighbour, so then only English counts.
        return chances[best] > OTHER_ODDS * chances.get(language, FLOOR) and (best == "en" or language in FILLERS_OF)

    return set(filter(is_other, words))


def text_gains(held_out: Sequence[TaggedText], before: Cleaner | None, after: Cleaner) -> dict[str, Gain]:
    counts = Counter(tag for text in held_out for tag in text.tags)
    old, new = (cleaning_figures(held_out, cleaner) if cleaner else {} for cleaner in (before, after))
    gains = {
        group: Gain(sum(counts[tag] for tag in tags), old.get(f"{group} f1"), new[f"{group} f1"])
        for group, tags in GROUPS.items()
        if f"{group} f1" in new
    }
    return gains | ({"exact": Gain(int(new["pairs"]), old.get("exact"), new["exact"])} if "exact" in new else {})
