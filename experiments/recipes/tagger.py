"""Make the bundled English tagger, and measure what each stage gains on `dev`.

    python -m experiments.recipes.tagger DATA WORK

DATA holds the folder `text`. A stage that finds its result in WORK is skipped.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from experiments.recipes.fillers.work import work_from_arguments
from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.corpus.text import TaggedText, read_text_corpus
from fillerdet.corpus.types import DEV, TRAIN
from fillerdet.evaluation.text import bare, text_figures
from fillerdet.text.languages import fillers_of
from fillerdet.text.tagger import BUNDLED_TAGGERS, Tag, TaggerSettings, decided
from fillerdet.text.vocabulary import spelling
from fillerdet.training.text.batches import Batches, Pool
from fillerdet.training.text.lexicon import build_lexicon
from fillerdet.training.text.module import TaggerModule, network_scores, save_tagger
from fillerdet.training.text.network import TaggerNetwork
from fillerdet.training.text.train import fluent_pool

ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
ENCODER_LAYERS = 4
RATE, TEACHER_RATE, ENCODER_SHARE = 4e-3, 6e-4, 0.15
# The teacher labels so many words of each kind of transcript.
UNLABELLED_WORDS = {"meetings": 300_000, "calls": 200_000}
THRESHOLDS = {FILLER_GROUP: 0.7, MARKER: 0.6, REPEAT: 0.5, REPAIR: 0.55, FRAGMENT: 0.5}


class TeacherNetwork(TaggerNetwork):
    """The small network, with a pretrained encoder's states added to what it reads."""

    def __init__(self, student: TaggerNetwork, vector_columns: int) -> None:
        super().__init__(vector_columns)
        self.load_state_dict(student.state_dict())
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.encoder = AutoModel.from_pretrained(
            ENCODER, attention_probs_dropout_prob=0.0, num_hidden_layers=ENCODER_LAYERS
        )
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.joined = nn.Linear(self.encoder.config.hidden_size, self.enter.out_features)
        self.direct = nn.Linear(self.encoder.config.hidden_size, self.classify.out_features)
        for parameter in (*self.joined.parameters(), *self.direct.parameters()):
            nn.init.zeros_(parameter)
        self.pieces = cache(
            lambda word: (
                self.tokenizer(word, add_special_tokens=False)["input_ids"][:3] or [self.tokenizer.unk_token_id]
            )
        )

    def logits_of(self, passages: Sequence[Sequence[str]], inputs: Mapping[str, np.ndarray | Tensor]) -> Tensor:
        split = [
            [[self.tokenizer.cls_token_id], *map(self.pieces, words), [self.tokenizer.sep_token_id]]
            for words in passages
        ]
        ids = nn.utils.rnn.pad_sequence([torch.tensor([*chain(*row)][:512]) for row in split], batch_first=True)
        firsts = torch.tensor([[*accumulate(map(len, row[:-2]))] for row in split]).clamp(max=511)
        states = self.encoder(ids, ids > 0).last_hidden_state[torch.arange(len(ids))[:, None], firsts]
        embedded = self.embed(**{name: torch.as_tensor(values) for name, values in inputs.items()})
        return self.logits(embedded + self.joined(states)) + self.direct(states)


class TeacherModule(TaggerModule):
    def configure_optimizers(self) -> torch.optim.Optimizer:
        groups = [
            [weight for name, weight in self.network.named_parameters() if name.startswith("encoder") == is_encoder]
            for is_encoder in (False, True)
        ]
        return torch.optim.AdamW([{"params": weights} for weights in groups], lr=0)

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        optimizer.param_groups[1]["lr"] = ENCODER_SHARE * optimizer.param_groups[0]["lr"]


class Recipe:
    def __init__(self, data: Path, work: Path) -> None:
        self.work = work
        texts = [text for path in sorted(data.glob("[mqcw]*-[td][re][av]*.jsonl")) for text in read_text_corpus(path)]
        self.train, self.dev = (
            {
                source: [text for text in texts if (text.split, text.source) == (split, source)]
                for source in ("meeting", "question", "call", "written")
            }
            for split in (TRAIN, DEV)
        )
        self.unlabelled = {
            name: [line.split() for line in (data / "unlabelled" / f"{name}.txt").read_text("utf-8").splitlines()]
            for name in UNLABELLED_WORDS
        }
        self.settings = TaggerSettings("en", fillers_of("en"), THRESHOLDS)
        spoken = chain(*self.unlabelled.values(), (text.words for texts in self.train.values() for text in texts))
        self.lexicon = build_lexicon(spoken, ENCODER, self.settings.fillers, with_encoders_words=True)

    def labelled(self, weight: float) -> list[Pool]:
        shares = {"meeting": 0.45, "question": 0.25, "call": 0.1, "written": 0.2}
        return [Pool(self.train[source], weight * share) for source, share in shares.items()]

    def synthetic(self, weight: float, more: Sequence[TaggedText] = ()) -> list[Pool]:
        shares = {"meeting": 0.45, "question": 0.15, "call": 0.15, "written": 0.25}
        pools = [
            fluent_pool(self.train[source], weight * share * (0.5 if more else 1)) for source, share in shares.items()
        ]
        return [*pools, fluent_pool(more, weight / 2)]

    def stage(
        self, name: str, network: TaggerNetwork, pools: Callable[[], list[Pool]], steps: int, rate: float = RATE
    ) -> TaggerNetwork:
        path = self.work / f"{spelling(name)}.pt"
        if not path.exists():
            torch.manual_seed(steps)
            module = TeacherModule if isinstance(network, TeacherNetwork) else TaggerModule
            module(network).learn(Batches(pools(), self.lexicon, "en", steps), rate, steps=steps)
            torch.save(network.state_dict(), path)
        network.load_state_dict(torch.load(path))
        sets = {
            "meeting": self.dev["meeting"],
            "bare": [*map(bare, self.dev["meeting"])],
            "question": self.dev["question"],
            "written": self.dev["written"],
        }
        figures = {
            source: text_figures(texts, self.tags(network.eval(), [text.words for text in texts]))
            for source, texts in sets.items()
        }
        shown = [
            ("meeting", "edited f1"),
            ("meeting", "edited precision"),
            ("bare", "edited f1"),
            ("question", "any f1"),
            ("written", "lost/1000"),
        ]
        print(
            f"{name}:",
            ", ".join(f"{source} {figure} {figures[source][figure]}" for source, figure in shown),
            flush=True,
        )
        return network

    def tags(self, network: TaggerNetwork, passages: Sequence[Sequence[str]]) -> list[list[Tag]]:
        scores = network_scores(network, self.lexicon, passages)
        return [decided(words, rows, self.settings, self.lexicon) for words, rows in zip(passages, scores, strict=True)]

    def model_labelled(self, name: str, networks: Sequence[TaggerNetwork]) -> list[TaggedText]:
        """With the mean of the networks' scores."""
        if not (path := self.work / f"{name}.npy").exists():
            opinions = [np.concatenate(network_scores(network, self.lexicon, self.passages())) for network in networks]
            np.save(path, np.mean(opinions, axis=0).astype(np.float16).clip(min=1e-5))
        rows = np.split(np.load(path), np.cumsum([*map(len, self.passages())])[:-1])
        return [
            TaggedText(words, [tag.label for tag in decided(words, scores, self.settings, self.lexicon)], scores=scores)
            for words, scores in zip(self.passages(), rows, strict=True)
        ]

    def passages(self) -> list[Sequence[str]]:
        return [
            words
            for name, lines in self.unlabelled.items()
            for words, total in zip(lines, accumulate(map(len, lines)), strict=True)
            if total < UNLABELLED_WORDS[name] and len(words) > 2
        ]

    def taught_by(self, name: str, *networks: TaggerNetwork) -> list[Pool]:
        texts = self.model_labelled(name, networks)
        return [*self.labelled(0.36), *self.synthetic(0.04, texts), Pool(texts, 0.6)]

    def run(self) -> None:
        columns = self.lexicon.vectors.shape[1]
        plain = self.stage("labels alone", TaggerNetwork(columns), lambda: self.labelled(1), 900)
        first = self.stage(
            "with synthetic", TaggerNetwork(columns), lambda: self.labelled(0.45) + self.synthetic(0.55), 2400
        )
        # Synthetic disfluencies are more frequent and more odd than real ones, so labels have the last word.
        first = self.stage("then labels", first, lambda: self.labelled(0.96) + self.synthetic(0.04), 500, RATE / 2)
        teacher = self.stage(
            "teacher",
            TeacherNetwork(first, columns),
            lambda: self.labelled(0.96) + self.synthetic(0.04),
            300,
            TEACHER_RATE,
        )
        student = self.stage(
            "distilled", deepcopy(first), lambda: self.taught_by("teacher", teacher, plain), 1300, RATE / 2
        )
        save_tagger(student, self.settings, self.lexicon, BUNDLED_TAGGERS / "en")
        self.stage("self-trained instead", deepcopy(first), lambda: self.taught_by("own", first), 1300, RATE / 2)


def main() -> None:
    work = work_from_arguments(__doc__)
    (work.folder / "tagger").mkdir(parents=True, exist_ok=True)
    Recipe(work.data / "text", work.folder / "tagger").run()


if __name__ == "__main__":
    main()
