"""The tagger: with no labels, as bundled, and shrunk."""

from pathlib import Path

from experiments.cleaning.task import Labelled, Method, Passages, Task
from fillerdet.core.stored import WEIGHTS_FILE
from fillerdet.text.choosing import cleaned, cleaner_for
from fillerdet.text.tagger import BUNDLED_TAGGERS
from fillerdet.training.text.network import TaggerSize

SMALL = TaggerSize(learned_words=1200, word_channels=16, channels=72, recurrent_channels=48, dropout=0.03)
SMALL_WORDS, SMALL_STEPS, RATE = 4500, 2000, 6e-3


def saved(folder: Path) -> Method:
    """Its size is that of what `clean` reads, so without the weights to fine-tune from."""
    cleaner = cleaner_for(None, folder)

    def clean(passages: Passages) -> list[Labelled]:
        found = cleaned(passages, cleaner)
        return [Labelled([tag.label for tag in own.tags], " ".join(filter(None, own.texts))) for own in found]

    read = [path for path in folder.rglob("*") if path.is_file() and path.name != WEIGHTS_FILE]
    return Method(clean, sum(path.stat().st_size for path in read) / 1e6)


def bundled(task: Task) -> Method:
    return saved(BUNDLED_TAGGERS / task.language)
