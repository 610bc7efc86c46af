"""The taggers' figures, the live form's, and what cleaning gains a translator.

python -m experiments.benchmarks.text TEXT --split test [--rewriter DIR] [--translator google-t5/t5-small]
"""

import argparse
from itertools import product
from pathlib import Path

import sacrebleu

import fillerdet
from experiments.recipes.commands.patterns import Commands
from fillerdet.core.labels import UNSURE
from fillerdet.corpus.text import read_text_corpus
from fillerdet.editing.translating import Translator
from fillerdet.evaluation.text import bare, cleaning_figures, text_figures
from fillerdet.text.choosing import tagger_for
from fillerdet.text.rules import RuleTagger
from fillerdet.text.tagger import Tag

SHOWN = ("edited precision", "edited recall", "edited f1", "marker f1", "any f1", "lost/1000")
LIVE_WORDS, TRANSLATED_QUESTIONS, COMMANDS = 12_000, 500, 1000


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name}:", ", ".join(f"{figure} {figures[figure]}" for figure in SHOWN if figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--translator")
    parser.add_argument("--rewriter", help="what `train --task text --rewrite` wrote")
    args = parser.parse_args()
    files = {name: args.text / f"{name}-{args.split}.jsonl" for name in ("meeting", "question", "written", "french")}
    corpora = {name: read_text_corpus(path) for name, path in files.items()}
    for name, texts in corpora.items():
        tagger = tagger_for("fr" if name == "french" else "en", None)
        for form, own in {name: texts, f"{name}, bare": [*map(bare, texts)]}.items():
            show(form, text_figures(own, tagger.tags([text.words for text in own])))
    show(
        "french, by rule",
        text_figures(corpora["french"], RuleTagger("fr").tags([text.words for text in corpora["french"]])),
    )

    live, texts = fillerdet.LiveCleaner(), corpora["meeting"]
    texts = texts[:: max(1, sum(len(text.words) for text in texts) // LIVE_WORDS)]
    tags = [[Tag(*word[1:]) for word in (*live.feed(" ".join(text.words)), *live.finish())] for text in texts]
    show(f"live, on {sum(map(len, tags))} words of meetings", text_figures(texts, tags))
    show("whole, on the same", text_figures(texts, live.tagger.tags([text.words for text in texts])))

    for language in ("en", "fr"):
        commands = Commands(language, held_out=True).texts(COMMANDS)
        show(f"commands, {language}", cleaning_figures(commands, tagger_for(language, None)))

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
