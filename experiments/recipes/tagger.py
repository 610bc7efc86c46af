"""Make the bundled English tagger, and measure what each stage gains on `dev`.

    python -m experiments.recipes.tagger DATA WORK

DATA holds the folder `text`. It takes an hour of one core.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate, chain
from pathlib import Path

from experiments.recipes.commands.patterns import Commands
from experiments.recipes.commands.varying import varied
from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.stages import Stages
from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.evaluation.text import bare
from fillerdet.text.tagger import BUNDLED_TAGGERS, TaggerSettings
from fillerdet.text.vocabulary import fillers_of
from fillerdet.training.text import teacher
from fillerdet.training.text.batches import Pool, run_together
from fillerdet.training.text.lexicon import build_lexicon
from fillerdet.training.text.module import save_tagger
from fillerdet.training.text.network import TaggerNetwork, TaggerSize
from fillerdet.training.text.train import fluent_pool

ENCODER, TEACHER = "sentence-transformers/all-MiniLM-L12-v2", "FacebookAI/roberta-base"
RATE, COMMANDS = 4e-3, 12_000
SOURCES = ("meeting", "question", "call", "written")
# The teacher labels so many words of each kind of transcript.
UNLABELLED_WORDS = {"meetings": 400_000, "calls": 200_000}
THRESHOLDS = {FILLER_GROUP: 0.7, MARKER: 0.6, REPEAT: 0.5, REPAIR: 0.55, FRAGMENT: 0.5}


def unlabelled_lines(text: Path) -> dict[str, list[list[str]]]:
    paths = {name: text / "unlabelled" / f"{name}.txt" for name in UNLABELLED_WORDS}
    return {name: [line.split() for line in path.read_text("utf-8").splitlines()] for name, path in paths.items()}


class Recipe:
    def __init__(self, text: Path, work: Path) -> None:
        self.train = {source: read_text_corpus(text / f"{source}-train.jsonl") for source in SOURCES}
        self.commands, unlabelled = Commands("en").texts(COMMANDS), unlabelled_lines(text)
        self.passages = [
            words
            for name, lines in unlabelled.items()
            for words, total in zip(lines, accumulate(map(len, lines)), strict=True)
            if total < UNLABELLED_WORDS[name] and len(words) > 2
        ]
        settings = TaggerSettings("en", fillers_of("en"), THRESHOLDS)
        spoken = chain(*unlabelled.values(), (own.words for texts in self.train.values() for own in texts))
        meetings, questions, written = (
            read_text_corpus(text / f"{name}-dev.jsonl") for name in ("meeting", "question", "written")
        )
        shown = {
            "meeting": (meetings, ["edited f1", "edited precision"]),
            "bare": ([*map(bare, meetings)], ["edited f1"]),
            "question": (questions, ["any f1"]),
            "commands": (Commands("en", held_out=True).texts(600), ["any f1"]),
            "written": (written, ["lost/1000"]),
        }
        lexicon = build_lexicon(spoken, ENCODER, settings.fillers, with_encoders_words=True)
        self.stages = Stages(work, settings, lexicon, shown)

    def labelled(self, weight: float) -> list[Pool]:
        shares = {"meeting": 0.45, "question": 0.25, "call": 0.1, "written": 0.2}
        return [Pool(self.train[source], weight * share) for source, share in shares.items()]

    def synthetic(self, weight: float, more: Sequence[TaggedText] = ()) -> list[Pool]:
        shares = {"meeting": 0.45, "question": 0.15, "call": 0.15, "written": 0.25}
        pools = [
            fluent_pool(self.train[source], weight * share * (0.5 if more else 1)) for source, share in shares.items()
        ]
        return [*pools, fluent_pool(more, weight / 2), Pool(self.commands, 0.04)]

    def taught_by(self, name: str, network: TaggerNetwork) -> list[Pool]:
        texts = self.stages.model_labelled(name, network, self.passages)
        commands = varied(self.commands * 2, self.stages.lexicon, "en")
        sentences = Pool(commands, 0.06), Pool(self.train["written"], 0.04), fluent_pool(self.train["written"], 0.01)
        return [
            *self.labelled(0.38),
            *self.synthetic(0.03, texts)[:-1],
            Pool(texts, 0.5),
            *map(run_together, sentences),
        ]

    def run(self) -> None:
        stage = self.stages.run
        stage("labels alone", TaggerNetwork(TaggerSize()), lambda: self.labelled(1), 900, RATE)
        first = stage(
            "with synthetic",
            TaggerNetwork(TaggerSize()),
            lambda: self.labelled(0.45) + self.synthetic(0.55),
            1500,
            RATE,
        )
        # Synthetic disfluencies are more frequent and more odd than real ones, so labels have the last word.
        mostly_labels = self.labelled(0.94) + self.synthetic(0.03)
        large = stage(
            "teacher", teacher.TeacherNetwork(first, TEACHER), lambda: mostly_labels, 700, teacher.LEARNING_RATE
        )
        student = stage("distilled", deepcopy(first), lambda: self.taught_by("teacher", large), 2500, RATE / 2)
        save_tagger(student, self.stages.settings, self.stages.lexicon, BUNDLED_TAGGERS / "en")


def main() -> None:
    work = work_from_arguments(__doc__)
    Recipe(work.data / "text", work.folder / "tagger").run()


if __name__ == "__main__":
    main()
