"""Measure the taggers, live cleaning, and how much cleaning helps a translator.

python -m experiments.benchmarks.text TEXT --split test [--rewriter DIR] [--translator google-t5/t5-small]
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby, product
from pathlib import Path
from statistics import fmean
from typing import Any

import sacrebleu

import fillerdet
from experiments.recipes.text.commands.patterns import Commands
from experiments.sentences.patterns import read_sentences
from fillerdet.core.labels import UNSURE
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.evaluation.text import bare, cleaning_figures, exact_repeats, text_figures
from fillerdet.language.punctuation import ends_sentence
from fillerdet.language.vocabulary import plain_words
from fillerdet.text.choosing import tagger_for
from fillerdet.text.live import DELAY_WORDS
from fillerdet.text.tagging.rules import RuleTagger
from fillerdet.text.tagging.tags import KEEP, Tag
from fillerdet.text.translating import Translator

SHOWN = ("edited precision", "edited recall", "edited f1", "marker f1", "any f1", "lost/1000")
LIVE_WORDS, TRANSLATED_QUESTIONS, COMMANDS = 12_000, 500, 1000
LOWER_THRESHOLD = 0.5


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name}:", ", ".join(f"{figure} {figures[figure]}" for figure in SHOWN if figure in figures), flush=True)


def tags_by_clean(texts: Sequence[TaggedText], **options: Any) -> list[list[Tag]]:
    """Return the tags that `clean` gives to a file with a text on each line."""
    tags = [[Tag(KEEP, 0)] * len(text.words) for text in texts]
    for word in fillerdet.clean("\n".join(" ".join(text.words) for text in texts), **options).removed:
        tags[word.line - 1][word.index - 1] = Tag(word.label, word.confidence)
    return tags


def is_right(text: TaggedText, threshold: float | None) -> bool:
    """Say whether `clean`, given only this sentence, leaves just its fluent words."""
    cleaned = fillerdet.clean(" ".join(text.words), threshold=threshold)
    return plain_words(cleaned.split()) == plain_words(text.fluent)


def live_differences(texts: Sequence[TaggedText], delay: int) -> float:
    """Return the share of sentences in which `LiveCleaner` takes out other words than `clean` does."""
    live, differs = fillerdet.LiveCleaner(delay=delay), []
    for text in texts:
        settled = [*live.feed(text.words), *live.finish()]
        whole = live.tagger.tags([[own.word for own in settled]])[0]
        sentences = accumulate((ends_sentence(own.word) for own in settled), initial=0)
        rows = zip(sentences, settled, whole, strict=False)
        for _, sentence in groupby(rows, lambda row: row[0]):
            differs.append(any((own.label == KEEP) != (tag.label == KEEP) for _, own, tag in sentence))
    return fmean(differs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--translator")
    parser.add_argument("--rewriter", help="what `train --task text --rewrite` wrote")
    args = parser.parse_args()
    files = {name: args.text / f"{name}-{args.split}.jsonl" for name in ("meeting", "question", "written", "french")}
    corpora = {name: read_text_corpus(path) for name, path in files.items()}
    for threshold in (None, LOWER_THRESHOLD):
        print(f"At {threshold or 'the default threshold'}:")
        for name, texts in corpora.items():
            options = {"threshold": threshold, "language": "fr" if name == "french" else None}
            for form, own in {name: texts, f"{name}, bare": [*map(bare, texts)]}.items():
                show(form, text_figures(own, tags_by_clean(own, **options)))
        for name in ("fluent", "disfluent"):
            texts = read_sentences(f"{name}-{args.split}")
            for form, own in {name: texts, f"{name}, bare": [*map(bare, texts)]}.items():
                wrong = Counter(text.source for text in own if not is_right(text, threshold))
                print(f"{form}: {wrong.total()} of {len(own)} sentences come out wrong", dict(wrong), flush=True)
    for name in ("meeting", "french"):
        texts = [*map(bare, corpora[name])] if name == "meeting" else corpora[name]
        show(f"{name}, deleting exact repeats", text_figures(texts, [exact_repeats(text.words) for text in texts]))
    french = corpora["french"]
    show("french, by rule", text_figures(french, RuleTagger("fr").tags([text.words for text in french])))
    for language in ("en", "fr"):
        commands = Commands(language, held_out=True).texts(COMMANDS)
        show(f"commands, {language}", cleaning_figures(commands, tagger_for(language, None)))
    for name in ("meeting", "question"):
        texts = corpora[name][:: max(1, sum(len(text.words) for text in corpora[name]) // LIVE_WORDS)]
        print(f"{name}: live differs in {live_differences(texts, DELAY_WORDS):.1%} of sentences", flush=True)

    questions = corpora["question"]
    said, fluent = [" ".join(text.words) for text in questions], [" ".join(text.clean or ()) for text in questions]
    models = {"tagger": None} | ({"rewriter": args.rewriter} if args.rewriter else {})
    forms = {"as said": said}
    forms |= {name: fillerdet.clean("\n\n".join(said), model=model).split("\n\n") for name, model in models.items()}
    reworded = [at for at, text in enumerate(questions) if UNSURE in text.tags]
    for (form, lines), places in product(forms.items(), (range(len(said)), reworded)):
        score = sacrebleu.corpus_bleu([lines[at] for at in places], [[fluent[at] for at in places]]).score
        print(f"{len(places)} questions, {form}: BLEU {score:.1f}", flush=True)
    if args.translator:
        translate, some = Translator(args.translator, "de").sentences, slice(0, None, len(said) // TRANSLATED_QUESTIONS)
        wanted = translate(fluent[some])
        for form, lines in forms.items():
            score = sacrebleu.corpus_bleu(translate(lines[some]), [wanted]).score
            print(f"{len(wanted)} of them in German, {form}: BLEU {score:.1f}")


if __name__ == "__main__":
    main()
