"""Variants of our tagger: trained without labels, as bundled, and shrunk."""

import shutil
from pathlib import Path
from random import Random

import fillerdet
from experiments.cleaning.task import SOURCES, Labelled, Method, Passages, Task
from experiments.recipes.text.english import unlabelled_lines
from experiments.recipes.text.french_text import translated_sentences
from fillerdet.runtime.stored import SETTINGS_FILE
from fillerdet.text.choosing import cleaned, cleaner_for
from fillerdet.text.tagging.features import Lexicon
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, Tagger
from fillerdet.training.text.batches import Batches, Pool, run_together
from fillerdet.training.text.fine_tuning import fluent_pool
from fillerdet.training.text.language import practice_passages
from fillerdet.training.text.module import TaggerModule, save_tagger, with_scores
from fillerdet.training.text.network import TaggerNetwork, TaggerSize

SMALL = TaggerSize(learned_words=1200, word_channels=16, channels=72, recurrent_channels=48, dropout=0.03)
SMALL_WORDS, SMALL_STEPS, PRACTICE_TEXTS, RATE = 4000, 2000, 10_000, 6e-3


def saved(folder: Path) -> Method:
    """Load a saved tagger or rewriter."""
    cleaner = cleaner_for(None, folder)

    def clean(passages: Passages) -> list[Labelled]:
        found = cleaned(passages, cleaner)
        return [Labelled([tag.label for tag in own.tags], " ".join(filter(None, own.texts))) for own in found]

    read = [path for path in folder.rglob("*") if path.is_file()]
    return Method(clean, sum(path.stat().st_size for path in read) / 1e6)


def bundled(task: Task) -> Method:
    return saved(BUNDLED_TAGGERS / task.language)


def from_plain_text(task: Task, with_english: bool = False, labelled: int = 0) -> Method:
    """Run `fillerdet train` on plain text.

    The French text is machine-translated, as text that was cleaned by the labels would leak them.
    """
    if not ((model := task.work / "model") / SETTINGS_FILE).exists():
        (corpus := task.work / "corpus").mkdir(exist_ok=True)
        fluent = [text.words for text in task.texts("train", "written")] if task.language == "en" else translated(task)
        for name, lines in {"fluent": fluent, "transcripts": transcripts(task)}.items():
            (corpus / f"{name}.txt").write_text("\n".join(map(" ".join, lines)), "utf-8")
        if with_english:
            shutil.copyfile(task.text / "meeting-train.jsonl", corpus / "meeting-train.jsonl")
        if labelled:
            lines = (task.text / "french-train.jsonl").read_text("utf-8").strip().split("\n")
            (corpus / "french-train.jsonl").write_text("\n".join(Random(0).sample(lines, labelled)), "utf-8")
            shutil.copyfile(task.text / "french-dev.jsonl", corpus / "french-dev.jsonl")
        fillerdet.train(corpus, model, task="text", language=task.language, start="none", max_minutes=30)
    return saved(model)


def translated(task: Task) -> Passages:
    return translated_sentences(task.text, task.work.parent / "translated.txt")


def transcripts(task: Task) -> Passages:
    return [text.words for text in task.texts("train") if text.source != "written"]


def shrunk(task: Task) -> Method:
    """Distil the bundled tagger into a narrower network with a smaller vocabulary."""
    large, real = Tagger(BUNDLED_TAGGERS / task.language), task.texts("train")
    lexicon = Lexicon(large.lexicon.words[:SMALL_WORDS], large.lexicon.vectors[:SMALL_WORDS], large.lexicon.fillers)
    more = unlabelled_lines(task.text)["meetings"][::2] if task.language == "en" else translated(task)
    fluent = [text.words for text in fluent_pool(real, 1).texts]
    passages = [*filter(None, more), *practice_passages(fluent, PRACTICE_TEXTS, large.lexicon, task.language)]
    taught = with_scores(passages, large.scores(passages))
    pools = [Pool(task.texts("train", source), 0.4 / len(SOURCES[task.language])) for source in SOURCES[task.language]]
    network = TaggerNetwork(SMALL)
    TaggerModule(network).learn(
        Batches([*map(run_together, [*pools, Pool(taught, 0.6)])], lexicon, task.language, 0), RATE, steps=SMALL_STEPS
    )
    save_tagger(network, large.settings, lexicon, task.work / "model")
    return saved(task.work / "model")
