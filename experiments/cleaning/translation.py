"""Cleaning as translation: our rewriter, with and without MASS pretraining (Song and others 2019)."""

from collections.abc import Iterator
from random import Random

from torch import Tensor
from torch.nn.functional import cross_entropy

from experiments.cleaning.taggers import saved
from experiments.cleaning.task import SOURCES, Method, Passages, Task
from fillerdet.runtime.progress import ignore
from fillerdet.text.rewriting.constrained_decoding import Speller
from fillerdet.text.rewriting.rewriter import is_rewriter
from fillerdet.training.common.settings import TrainingSettings
from fillerdet.training.text.rewriter import (
    LEARNING_RATE,
    Example,
    RewriterModule,
    batches_of,
    fit_rewriter,
    network_to_train,
)
from fillerdet.training.text.train_rewriter import NETWORK, pairs_in

STEPS, MASS_STEPS = {"en": 700, "fr": 200}, {"en": 200, "fr": 100}
# Every so many of each source's texts.
EVERY = {"question": 1, "meeting": 2, "written": 12, "french": 1}


class MassModule(RewriterModule):
    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        return cross_entropy(self.logits_of(batch).flatten(0, 1), batch["target"].flatten(), ignore_index=-1)


def masked_examples(fluent: Passages, speller: Speller, random: Random) -> Iterator[Example]:
    """Yield MASS examples: the source has half of its tokens masked in one run, and the target is that run."""
    mask = speller.tokenizer.convert_tokens_to_ids("<extra_id_0>")
    while True:
        pieces = speller.sentence(random.choice(fluent)[:40])
        first = random.randint(0, (len(pieces) - 1) // 2)
        run = pieces[first : first + len(pieces) // 2]
        yield Example([*pieces[:first], *[mask] * len(run), *pieces[first + len(run) :]], run, None)


def after_mass(task: Task) -> str:
    (network, speller), random = network_to_train(NETWORK), Random(0)
    fluent = [text.reference for text in task.texts("train") if text.reference and len(text.reference) > 3]
    batches = batches_of(masked_examples(fluent, speller, random), random)
    MassModule(network).learn(batches, LEARNING_RATE, steps=MASS_STEPS[task.language])
    for part in (network, speller.tokenizer):
        part.save_pretrained(task.work / "mass")
    return str(task.work / "mass")


def translation(task: Task, mass: bool = False) -> Method:
    if not is_rewriter(model := task.work / "model"):
        texts = [text for source in SOURCES[task.language] for text in task.texts("train", source)[:: EVERY[source]]]
        run = TrainingSettings(model, None, 30, STEPS[task.language])
        fit_rewriter(pairs_in(texts), after_mass(task) if mass else NETWORK, task.language, run, ignore)
    return saved(model)
