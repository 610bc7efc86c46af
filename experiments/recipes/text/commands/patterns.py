"""Filling in the command patterns. A pattern that starts with "?" is not an order, and takes no words before it."""

import re
import tomllib
from itertools import pairwise
from pathlib import Path
from random import Random

from fillerdet.core.labels import FILLER_GROUP, MARKER, REPAIR
from fillerdet.corpus.text import TaggedText
from fillerdet.language.vocabulary import fillers_of
from fillerdet.text.tagging.tags import KEEP
from fillerdet.training.text.synthetic import HARD_TERMS, Tagged

HELD_OUT_EVERY = 5


class Commands:
    """Generates commands from patterns. Every fifth pattern, and every fifth value of a long list, is `held_out`."""

    def __init__(self, language: str, held_out: bool = False) -> None:
        def own(items: list[str]) -> list[str]:
            chosen = [item for nth, item in enumerate(items, 1) if (nth % HELD_OUT_EVERY == 0) == held_out]
            return chosen if len(items) >= 2 * HELD_OUT_EVERY else items

        self.stored = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))
        self.patterns, self.lookalikes = own(self.stored["commands"]), own(self.stored["fluent"])
        self.slots = {name: own(values.split("|")) for name, values in self.stored["slots"].items()}
        self.terms, self.fillers, self.random = HARD_TERMS[language].split(","), fillers_of(language)[:2], Random(0)

    def filled(self, pattern: str) -> list[tuple[list[str], str | None]]:
        """Return the words of each part of a pattern, with its slot if it has one."""
        parts = []
        for part in pattern.lstrip("?").split():
            slot = found[1] if (found := re.match(r"{(\w+)}", part)) else None
            parts.append(
                ((part.format(**{slot: self.random.choice(self.slots[slot])}) if slot else part).split(), slot)
            )
        return parts

    def aside(self, chance_of_term: float) -> Tagged:
        random = self.random
        term = random.choice(self.terms).split() if random.random() < chance_of_term else []
        filler = [(random.choice(self.fillers), FILLER_GROUP)] if random.random() < (0.3 if term else 0.85) else []
        return filler + [(word, MARKER) for word in term]

    def command(self, is_corrected: bool) -> TaggedText:
        random = self.random
        pattern = random.choice(self.patterns if is_corrected or random.random() < 0.8 else self.lookalikes)
        parts, kind = self.filled(pattern), random.random()
        added: dict[int, Tagged] = {}
        if is_corrected and kind < 0.8:
            at = random.choice([at for at, (_, slot) in enumerate(parts) if slot])
            wrong = random.choice([value for value in self.slots[parts[at][1] or ""] if value.split() != parts[at][0]])
            first, stop = max(0, at - random.choice((0, 0, 0, 1, 1, 2, 9))), at + 1 + random.choice((0, 0, 0, 0, 1))
            take = [
                word
                for nth, (words, _) in enumerate(parts[first:stop], first)
                for word in (wrong.split() if nth == at else words)
            ]
            added[first] = [(word, REPAIR) for word in take] + self.aside(0.75)
        elif is_corrected:
            other = [word for words, _ in self.filled(random.choice(self.patterns)) for word in words]
            added[0] = [(word, REPAIR) for word in other[: random.randint(1, 4)]] + (self.aside(0.6) or self.aside(1))
        if random.random() < 0.25:
            added.setdefault(random.randrange(len(parts)), [(random.choice(self.fillers), FILLER_GROUP)])
        tagged = [
            pair
            for at, (words, _) in enumerate(parts)
            for pair in (*added.get(at, ()), *((word, KEEP) for word in words))
        ]
        if pattern in self.patterns and pattern[0] != "?" and random.random() < 0.3:
            tagged = [(word, KEEP) for word in random.choice(self.stored["before"]).split()] + tagged
        if random.random() < 0.15:
            tagged += [(word, KEEP) for word in random.choice(self.stored["after"]).split()]
        return self.written(tagged)

    def written(self, tagged: Tagged) -> TaggedText:
        words, tags = ([*column] for column in zip(*tagged, strict=True))
        commas = self.random.choice((0, 0, 0.6, 1))
        for at, (tag, following) in enumerate(pairwise(tags)):
            if tag != following and following != REPAIR and words[at][-1].isalnum() and self.random.random() < commas:
                words[at] += ","
        words[0] = words[0][0].upper() + words[0][1:] if self.random.random() < 0.85 else words[0]
        words[-1] += self.random.choice((".", ".", "", "?"))
        return TaggedText(words, tags)

    def texts(self, count: int) -> list[TaggedText]:
        return [self.command(is_corrected=bool(nth % 3)) for nth in range(count)]
