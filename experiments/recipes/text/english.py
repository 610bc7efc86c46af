"""Make the bundled English tagger, which takes 75 minutes of one core. Run it again to resume.

    python -m experiments.recipes.text.english DATA WORK

DATA holds the folder `text`. WORK holds `nltk_data`, which this command puts there:

    python -m nltk.downloader -d WORK/nltk_data gutenberg inaugural state_union wordnet
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np

from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.text.auxiliary import (
    EncoderModule,
    broken,
    with_no_gap,
    with_parts_of_speech,
    with_sentence_ends,
)
from experiments.recipes.text.books import fluent_sentences
from experiments.recipes.text.commands.patterns import Commands
from experiments.recipes.text.commands.varying import varied, with_other_words
from experiments.recipes.text.encoder import EncoderSettings, EncoderTagger
from experiments.recipes.text.fluent import hastily_typed, parallel_clauses, with_british_fillers, with_one_stumble
from experiments.recipes.text.stages import Stages
from experiments.recipes.text.start import compact, starting_tagger
from experiments.sentences.patterns import drawn
from fillerdet.core.labels import MARKER, MAYBE, REPAIR
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.runtime.files import write_whole
from fillerdet.text.tagging.encoder import TextEncoder
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, Tagger
from fillerdet.text.tagging.tags import KEEP, TEXT_LABELS
from fillerdet.training.text.batches import Pool, run_together
from fillerdet.training.text.fine_tuning import fluent_pool
from fillerdet.training.text.module import load_tagger_network, save_tagger, with_scores

RATE, FIRST_STEPS, SECOND_STEPS, THIRD_STEPS = 8e-4, 2000, 4000, 600
THRESHOLDS = dict.fromkeys(TEXT_LABELS, 0.6) | {REPAIR: 0.75, MARKER: 0.9}
COMMANDS, SENTENCES = 6000, 40_000
SOURCES = ("meeting", "question", "call", "written")
# A teacher labels so many words of each kind of transcript.
UNLABELLED_WORDS = {"meetings": 750_000, "calls": 250_000}
# A fluent sentence is a hard one where a word has this score.
HARD_SCORE = 0.15
# Annotators marked these unevenly, and in books nobody did. Where they have no tag, either will do.
SET_OFF_MARKER = r"(?:^|(?<=[,.?!] ))(?:you know|i mean|like|well)[,.?]"
SPOKEN_MARKER = (
    r"(?<!\bdo )(?<!\bif )(?<!\bas )(?<!\bdid )(?<!\blet )\byou know\b(?! (?:what|that|how|where|why|who|about|if)\b)"
    rf"|(?<!what )\bi mean\b|{SET_OFF_MARKER}"
)


def unlabelled_lines(text: Path) -> dict[str, list[list[str]]]:
    paths = {name: text / "unlabelled" / f"{name}.txt" for name in UNLABELLED_WORDS}
    return {name: [line.split() for line in path.read_text("utf-8").splitlines()] for name, path in paths.items()}


def with_optional_markers(text: TaggedText, pattern: str) -> TaggedText:
    tags, line = list(text.tags), " ".join(text.words).lower()
    for found in re.finditer(pattern, line):
        for at in range(line.count(" ", 0, found.start()), line.count(" ", 0, found.end()) + 1):
            tags[at] = MAYBE + MARKER if tags[at] == KEEP else tags[at]
    return with_sentence_ends(replace(text, tags=tags))


class Recipe:
    def __init__(self, text: Path, work: Path) -> None:
        self.start = Tagger(starting_tagger("en", work / "english"))
        self.stages = Stages(work / "english", self.start.lexicon, "en")
        train = {source: read_text_corpus(text / f"{source}-train.jsonl") for source in SOURCES}
        self.spoken = {name: [with_optional_markers(own, SPOKEN_MARKER) for own in train[name]] for name in SOURCES[:3]}
        written = with_parts_of_speech(train["written"], text / "trees" / "english-train.conllu")
        self.written, self.books = (
            [with_no_gap(with_optional_markers(own, SET_OFF_MARKER)) for own in texts]
            for texts in (written, fluent_sentences(work / "nltk_data" / "corpora"))
        )
        self.unlabelled = {
            name: [
                words
                for words, total in zip(lines, accumulate(map(len, lines)), strict=True)
                if total < UNLABELLED_WORDS[name] and len(words) > 2
            ]
            for name, lines in unlabelled_lines(text).items()
        }

    def pools(self, teachers: Sequence[Tagger], miner: Tagger) -> list[Pool]:
        """Return all that a stage learns from.

        The mean of the `teachers` labels the meetings. The `miner` labels the calls, and finds the hard fluent text.
        """
        lexicon, random, meetings, calls = self.start.lexicon, Random(0), *self.unlabelled.values()
        each = zip(
            *(self.stages.scores(f"{own.folder.name} meetings", own.scores, meetings) for own in teachers), strict=True
        )
        taught = (
            with_scores(meetings, [np.mean(rows, axis=0) for rows in each]),
            with_scores(calls, self.stages.scores(f"{miner.folder.name} calls", miner.scores, calls)),
        )
        taught_meetings, taught_calls, labelled = (
            [with_british_fillers(with_sentence_ends(text), random) for text in texts]
            for texts in (*taught, self.spoken["meeting"])
        )
        hard = [text for tagger in dict.fromkeys((self.start, miner)) for text in self.hard_sentences(tagger)]
        plain, disfluent = (
            [
                with_no_gap(with_sentence_ends(text))
                for text in with_other_words(drawn(file, "slots", SENTENCES), lexicon)
            ]
            for file in ("fluent-train", "disfluent-train")
        )
        said = [with_no_gap(text) for kind in self.spoken.values() for text in fluent_pool(kind, 1).texts]
        # A sentence of one kind beside one of the other shows that each stands or falls alone.
        mixed = [text for pair in zip(plain, disfluent, self.books, strict=False) for text in pair]
        together = [
            Pool(self.written, 0.04),
            Pool(self.books, 0.015),
            Pool(hard, 0.04),
            Pool(mixed, 0.04),
            Pool(varied(Commands("en").texts(COMMANDS), lexicon, "en"), 0.015),
        ]
        typed = run_together(Pool([*self.written * 3, *self.books[::4]], 0)).texts
        return [
            Pool(labelled, 0.29),
            Pool(self.spoken["question"], 0.06),
            Pool(self.spoken["call"], 0.02),
            Pool(taught_meetings, 0.2),
            Pool(taught_calls, 0.03),
            Pool(plain, 0.07),
            Pool(disfluent, 0.04),
            Pool(parallel_clauses([*self.books, *self.written]), 0.025),
            Pool(hastily_typed(typed), 0.05),
            Pool(said, 0.01),
            Pool(broken([*said * 2, *self.written, *self.books[::3], *plain[::3]]), 0.04),
            fluent_pool([*self.written, *self.books[::4], *plain[::3]], 0.015),
            *map(run_together, together),
        ]

    def hard_sentences(self, tagger: Tagger) -> list[TaggedText]:
        """Return the sentences of the books in which a tagger would take out a word, or nearly."""
        scores = self.stages.scores(f"{tagger.folder.name} books", tagger.scores, [text.words for text in self.books])
        return [text for text, rows in zip(self.books, scores, strict=True) if rows.sum(axis=1).max() > HARD_SCORE]

    def first(self) -> tuple[EncoderTagger, Tagger]:
        """Give the starting tagger its encoder. Return the network, and the tagger as it is saved."""
        network = EncoderTagger(load_tagger_network(self.start.folder, self.start.lexicon), EncoderSettings())
        folder = self.stages.folder / "first"
        self.stages.run(
            "first", EncoderModule(network), lambda: self.pools([self.start], self.start), FIRST_STEPS, RATE
        )
        self.save(network, folder)
        return network, Tagger(folder)

    def last(self) -> EncoderTagger:
        """Go on with the first stage as a second teacher, and with the fluent sentences that it still gets wrong.

        A short third stage then restores the plain repeats that so much fluent text has made the tagger doubt.
        """
        network, first = self.first()

        @cache
        def pools() -> list[Pool]:
            hard = with_other_words(drawn("hard-train", "slots", SENTENCES // 2), self.start.lexicon)
            return [*self.pools([self.start, first], first), Pool(hard, 0.03), run_together(Pool(hard, 0.015))]

        def with_stumbles() -> list[Pool]:
            return [*pools(), Pool(with_one_stumble([*self.written * 3, *self.books], self.start.lexicon), 0.14)]

        self.stages.run("second", EncoderModule(network), pools, SECOND_STEPS, RATE)
        self.stages.run("third", EncoderModule(network), with_stumbles, THIRD_STEPS, RATE / 3)
        return network

    def save(self, network: EncoderTagger, folder: Path) -> None:
        for name, content in network.encoder_files().items():
            write_whole(folder / name, content)
        settings = replace(self.start.settings, thresholds=THRESHOLDS)
        save_tagger(network.head(), settings, compact(self.start.lexicon, TextEncoder(folder)), folder)


def main() -> None:
    work = work_from_arguments(__doc__)
    recipe = Recipe(work.data / "text", work.folder)
    recipe.save(recipe.last(), BUNDLED_TAGGERS / "en")


if __name__ == "__main__":
    main()
