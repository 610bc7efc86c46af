"""The taggers' figures, the live form's, and what cleaning gains a translator.

python -m experiments.benchmarks.text TEXT --split test [--translator t5-small]
"""

import argparse
import json
from pathlib import Path

import sacrebleu

import fillerdet
from fillerdet.corpus.text import read_text_corpus
from fillerdet.editing.translating import Translator
from fillerdet.evaluation.text import bare, text_figures
from fillerdet.text.choosing import tagger_for
from fillerdet.text.rules import RuleTagger
from fillerdet.text.tagger import Tag

SHOWN = ("edited precision", "edited recall", "edited f1", "marker f1", "any f1", "lost/1000")
LIVE_WORDS, TRANSLATED_QUESTIONS = 12_000, 200


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name}:", ", ".join(f"{figure} {figures[figure]}" for figure in SHOWN if figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--translator")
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

    rows = [json.loads(line) for line in files["question"].read_text("utf-8").split("\n") if line]
    said, fluent = [" ".join(row["words"]) for row in rows], [row["fluent"] for row in rows]
    forms = {"as said": said, "cleaned": fillerdet.clean("\n\n".join(said)).split("\n\n")}
    for form, questions in forms.items():
        print(f"questions {form}: BLEU {sacrebleu.corpus_bleu(questions, [fluent]).score:.1f}")
    if args.translator:
        translate, some = Translator(args.translator, "de").sentences, slice(0, None, len(rows) // TRANSLATED_QUESTIONS)
        wanted = translate(fluent[some])
        for form, questions in forms.items():
            score = sacrebleu.corpus_bleu(translate(questions[some]), [wanted]).score
            print(f"{len(wanted)} of them in German, {form}: BLEU {score:.1f}")


if __name__ == "__main__":
    main()
