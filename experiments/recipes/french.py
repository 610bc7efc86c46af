"""Make the bundled French tagger, and measure what each stage gains on `dev`.

    python -m experiments.recipes.french DATA WORK

DATA holds the folder `text`. It takes 45 minutes of one core.
"""

from copy import deepcopy

from experiments.recipes.commands.patterns import Commands
from experiments.recipes.commands.varying import varied
from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.french_text import spliced, translated_sentences
from experiments.recipes.stages import Stages
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.text.tagger import BUNDLED_TAGGERS, KEEP, TaggerSettings
from fillerdet.text.vocabulary import fillers_of
from fillerdet.training.text import teacher
from fillerdet.training.text.batches import Pool, run_together
from fillerdet.training.text.language import ENCODER, TAUGHT_THRESHOLDS, TEACHER, THRESHOLDS, practice_passages
from fillerdet.training.text.lexicon import build_lexicon
from fillerdet.training.text.module import save_tagger
from fillerdet.training.text.network import TaggerNetwork, TaggerSize
from fillerdet.training.text.train import fluent_pool

RATE, COMMANDS = 3e-3, 12_000
# The speech counts so many times in ranking the words.
SPEECH_WEIGHT = 3


def main() -> None:
    work = work_from_arguments(__doc__)
    text, folder = work.data / "text", work.folder / "french"
    folder.mkdir(parents=True, exist_ok=True)
    real, dev = (read_text_corpus(text / f"french-{split}.jsonl") for split in ("train", "dev"))
    translated = [
        TaggedText(words, [KEEP] * len(words)) for words in translated_sentences(text, folder / "translated.txt")
    ]
    commands = Commands("fr").texts(COMMANDS)
    settings = TaggerSettings("fr", fillers_of("fr"), THRESHOLDS | TAUGHT_THRESHOLDS)
    heard = (own.words for own in (*real * SPEECH_WEIGHT, *translated, *commands[:1000]))
    lexicon = build_lexicon(heard, ENCODER, settings.fillers, with_encoders_words=False)
    shown = {
        "speech": (dev, ["edited f1", "edited precision"]),
        "commands": (Commands("fr", held_out=True).texts(600), ["any f1"]),
    }
    stages = Stages(folder, settings, lexicon, shown)

    def synthetic(weight: float) -> list[Pool]:
        return [fluent_pool(real, 0.4 * weight), fluent_pool(translated, 0.4 * weight), Pool(commands, 0.2 * weight)]

    first = stages.run("synthetic", TaggerNetwork(TaggerSize()), lambda: synthetic(1), 500, RATE)
    large = teacher.TeacherNetwork(first, TEACHER)
    stages.run("teacher", large, lambda: [Pool(real, 0.75), *synthetic(0.25)], 620, teacher.LEARNING_RATE)
    stages.run("labels", deepcopy(first), lambda: [Pool(real, 0.75), *synthetic(0.25)], 300, RATE / 2)

    spoken, written = ([own.words for own in fluent_pool(texts, 1).texts] for texts in (real, translated))
    speech = stages.model_labelled("spliced", large, spliced([own.words for own in real], 14_000))
    practice = stages.model_labelled("practice", large, practice_passages(spoken, 6000, lexicon, "fr"))
    formal = stages.model_labelled("translated", large, practice_passages(written, 5000, lexicon, "fr"))
    others = varied([*commands * 2, *translated[::2]], lexicon, "fr")
    broad = [Pool(speech, 0.37), Pool(practice, 0.13), Pool(formal, 0.1), Pool(real, 0.1), Pool(translated, 0.06)]
    broad += [*synthetic(0.08), Pool(others, 0.15), fluent_pool(others, 0.02)]
    student = stages.run("distilled", deepcopy(first), lambda: [*map(run_together, broad)], 1600, RATE)
    save_tagger(student, settings, lexicon, BUNDLED_TAGGERS / "fr")


if __name__ == "__main__":
    main()
