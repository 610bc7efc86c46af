"""Train each method, and print one table of their accuracy, size and speed. It takes two hours of one core.

    python -m experiments.cleaning.compare TEXT WORK [--split test] [--only NAME,LANGUAGE ...]

A result that is already in WORK is not made again.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import sacrebleu
import torch

from experiments.cleaning.noisy_channel import noisy_channel
from experiments.cleaning.parsing import joint_parsing
from experiments.cleaning.style_transfer import PAIRS, style_transfer
from experiments.cleaning.taggers import bundled, from_plain_text, shrunk
from experiments.cleaning.task import SOURCES, Method, Task
from experiments.cleaning.translation import translation
from fillerdet.core.labels import UNSURE
from fillerdet.evaluation.text import text_figures
from fillerdet.formats.escaping import aligned
from fillerdet.text.tagging.tags import Tag

METHODS: dict[str, Callable[[Task], Method]] = {
    "noisy-channel": noisy_channel,
    "parser": joint_parsing,
    "rewriter": translation,
    "mass": partial(translation, mass=True),
    "style": style_transfer,
    "style-with-pairs": partial(style_transfer, pair_count=PAIRS),
    "no-labels": from_plain_text,
    "english-labels": partial(from_plain_text, with_english=True),
    "400-labelled": partial(from_plain_text, labelled=400),
    "tagger": bundled,
    "shrunk": shrunk,
}
ONLY_IN_FRENCH = ("english-labels", "400-labelled")
COLUMNS = ("meeting", "french", "question", "reworded", "written", "MB", "words/s")


def figures_of(method: Method, task: Task, split: str) -> dict[str, float]:
    figures, words, seconds = {"MB": round(method.megabytes, 1)}, 0, 0.0
    for source in SOURCES[task.language]:
        texts, began = task.texts(split, source), time.process_time()
        found = method.clean([text.words for text in texts])
        seconds += time.process_time() - began
        words += sum(len(text.words) for text in texts)
        if source == "question":
            pairs = [
                (own.text, " ".join(text.clean or ()), UNSURE in text.tags)
                for own, text in zip(found, texts, strict=True)
            ]
            for name, own in {source: pairs, "reworded": [pair for pair in pairs if pair[2]]}.items():
                if own:
                    made, wanted, _ = zip(*own, strict=True)
                    figures[name] = round(sacrebleu.corpus_bleu(made, [wanted]).score, 1)
        else:
            scored = text_figures(texts, [[Tag(label, 1) for label in own.labels] for own in found])
            figures[source] = scored["lost/1000" if source == "written" else "edited f1"]
    return figures | {"words/s": round(words / seconds)}


def trained(name: str, task: Task) -> Method:
    """Train a method, or load it from WORK. Its training time is recorded only the first time."""
    task.work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    began, method = time.process_time(), METHODS[name](task)
    if not (path := task.work / "minutes").exists():
        path.write_text(f"{(time.process_time() - began) / 60:.1f}")
    return method


def result_of(name: str, task: Task, split: str) -> dict[str, float]:
    if not (path := task.work / f"{split}.json").exists():
        path.write_text(json.dumps(figures_of(trained(name, task), task, split)))
    return json.loads(path.read_text()) | {"minutes": float((task.work / "minutes").read_text())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--only", nargs="*")
    args = parser.parse_args()
    torch.set_num_threads(1)
    rows = []
    for name in METHODS:
        english, french = (
            result_of(name, Task(args.text, args.work / f"{name}-{language}", language), args.split)
            if (not args.only or f"{name},{language}" in args.only) and (language == "fr" or name not in ONLY_IN_FRENCH)
            else {}
            for language in SOURCES
        )
        minutes = [own.get("minutes", "") for own in (english, french)]
        rows += (
            [[name, *((french | english).get(column, "") for column in COLUMNS), *minutes]] if english or french else []
        )
    print(aligned([["", *COLUMNS, "minutes, en", "fr"], *rows]))


if __name__ == "__main__":
    main()
