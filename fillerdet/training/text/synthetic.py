"""Adding realistic synthetic disfluencies to fluent text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from random import Random

import numpy as np

from fillerdet.core.labels import FILLER_GROUP, FRAGMENT, MARKER, REPAIR, REPEAT
from fillerdet.language.punctuation import begins_sentence, ends_sentence, parts_of
from fillerdet.language.vocabulary import plain_word
from fillerdet.text.tagging.features import UNKNOWN, Lexicon
from fillerdet.text.tagging.tags import KEEP

Tagged = list[tuple[str, str]]

MARKERS = {
    "en": "you know,you know,you know,you know,I mean,I mean,like,like,like",
    "fr": "enfin,tu vois,bon,ben,bah,hein",
}
OPENING_MARKERS = {"en": "well,well,well,you know,I mean,like", "fr": "bon,ben,bah,enfin"}
# Before a repair that copies the words before it, and before one that only names the right word.
SOFT_TERMS = {"en": "I mean,you know,or,well,like,actually", "fr": "enfin,enfin,enfin,bah,ben,ou"}
HARD_TERMS = {
    "en": "no,no,sorry,no sorry,no wait,wait,I mean,I mean,or rather,no I mean,"
    "scratch that,make that,oops,excuse me,actually no,sorry I mean",
    "fr": "non,non,non,pardon,enfin,non pardon,je veux dire,ou plutôt,non plutôt,ah non,non attends,enfin non,"
    "non en fait,je voulais dire,désolé,non non,oups",
    "de": "nein,ich meine,oder besser,Entschuldigung,nee",
    "es": "no,digo,perdón,quiero decir,mejor dicho",
    "pt": "não,quer dizer,aliás,desculpa,ou melhor",
    "it": "no,anzi,cioè,scusa,volevo dire",
    "nl": "nee,ik bedoel,sorry,of nee",
}
EMPHATIC_WORDS = {"very", "really", "many", "much", "long", "far", "never", "très"}
# Words that rank before these positions in the lexicon are mostly function words.
FUNCTION_WORDS, NEIGHBOURS = 90, 8
MOST_SENTENCES = 40_000


def dangling_words(sentences: Sequence[Sequence[str]]) -> set[str]:
    """Return the common words that hardly ever end a phrase, such as "the". One that does shows a break."""
    tokens = [token.lower() for sentence in sentences for token in sentence]
    counts, inside = Counter(map(plain_word, tokens)), Counter(tokens)
    return {word for word, count in counts.most_common(2 * FUNCTION_WORDS) if inside[word] > 0.96 * count}


class Synthesizer:
    """Adds disfluencies to fluent words. `sentences` supply other ways in which a speaker might have continued."""

    def __init__(self, lexicon: Lexicon, language: str, sentences: Sequence[Sequence[str]], random: Random) -> None:
        self.lexicon, self.sentences, self.random = lexicon, sentences, random
        self.places: dict[str, list[tuple[Sequence[str], int]]] = defaultdict(list)
        for sentence in sentences[:: 1 + len(sentences) // MOST_SENTENCES]:
            for at, token in enumerate(sentence[:-1]):
                if token[-1].isalnum():
                    self.places[token.lower()].append((sentence, at + 1))
        self.dangling = dangling_words(sentences[:: 1 + len(sentences) // MOST_SENTENCES])
        self.fillers = sorted(lexicon.fillers, key=lambda filler: (self.rank(filler), filler))[:2]
        self.markers, self.openers, self.soft_terms, self.hard_terms = (
            [phrase.split() for phrase in phrases.get(language, "").split(",")]
            for phrases in (MARKERS, OPENING_MARKERS, SOFT_TERMS, HARD_TERMS)
        )
        self.common = lexicon.unit_vectors(np.arange(min(6000, len(lexicon.words))))
        self.neighbours = cache(self.nearest)

    def rank(self, token: str) -> int:
        return self.lexicon.described(token)[0] or len(self.lexicon.words)

    def nearest(self, number: int) -> list[str]:
        candidates = self.common[: 3 * FUNCTION_WORDS] if number < FUNCTION_WORDS else self.common
        ranked = np.argsort(-candidates @ self.lexicon.unit_vectors(np.array(number)))[: NEIGHBOURS + 1]
        return [
            self.lexicon.words[other]
            for other in ranked
            if other not in (number, UNKNOWN) and self.lexicon.words[other] not in self.lexicon.fillers
        ]

    def mistaken(self, token: str) -> str:
        """Return a similar word, as a slip of the tongue."""
        word = self.random.choice(self.neighbours(self.lexicon.described(token)[0]) or [token])
        return word.capitalize() if token[0].isupper() or word.partition("'")[0] == "i" else word

    def other_way(self, said: Sequence[str], most: int) -> list[str]:
        """Return up to `most` words that follow `said` in another sentence, matching its last two words if possible."""
        if not (places := self.places.get(said[-1].lower())):
            return []
        tries = self.random.choices(places, k=30)
        sentence, at = next((place for place in tries if [*place[0][place[1] - 2 : place[1]]] == said[-2:]), tries[0])
        way = sentence[at : at + most]
        stop = next((nth + 1 for nth, token in enumerate(way) if not token[-1].isalnum()), most)
        return [parts_of(token).word for token in way[:stop]]

    def changed_course(self, coming: Sequence[str]) -> Tagged:
        """Return a false start that begins like `coming` and then differs.

        Without an editing term, it is left unfinished.
        """
        random = self.random
        shared = [parts_of(token).word for token in coming[: random.randint(1, min(3, len(coming) - 1))]]
        way, is_named = self.other_way(shared, random.randint(1, 3)), random.random() < 0.3
        while way and (plain_word(way[-1]) in self.dangling) == is_named:
            way.pop()
        if not way or plain_word(way[0]) == plain_word(coming[len(shared)]):
            return []
        terms = self.aside(self.hard_terms, 1) if is_named else self.aside(self.soft_terms, 0.15)
        return [(word, REPAIR) for word in (*shared, *way)] + terms

    def aside(self, phrases: Sequence[Sequence[str]], chance: float) -> Tagged:
        """Return an interregnum: the words between a reparandum and its repair."""
        terms = [(word, MARKER) for word in self.random.choice(phrases)] if self.random.random() < chance else []
        filler = (
            [(self.random.choice(self.fillers), FILLER_GROUP)] if self.fillers and self.random.random() < 0.25 else []
        )
        return filler + terms if self.random.random() < 0.7 else terms + filler

    def fragment(self, token: str, chance: float) -> Tagged:
        word = plain_word(token)
        return (
            [(word[: self.random.randint(1, min(4, len(word) - 2))] + "-", FRAGMENT)]
            if len(word) > 3 and self.random.random() < chance
            else []
        )

    def before(self, coming: Sequence[str], begins: bool) -> Tagged:
        """Return a disfluency to insert before the words in `coming`. `begins` is whether they start a sentence."""
        random, kind = self.random, self.random.random()
        length = min(random.choices((1, 2, 3, 4, 5, 6), (50, 24, 12, 7, 4, 3))[0], len(coming) - 1)
        take = [parts_of(token).word for token in coming[: max(1, length)]]
        if kind < 0.27:
            # A lone content word that is said twice is most often emphasis, a name or a number.
            if len(take) == 1 and self.rank(take[0]) > FUNCTION_WORDS:
                return []
            again = [(word, REPEAT) for word in take[: random.randint(1, len(take))]] if random.random() < 0.15 else []
            return (
                again
                + [(word, REPEAT) for word in take]
                + self.fragment(coming[length], 0.15)
                + self.aside(self.markers, 0.08)
            )
        if kind < 0.37:
            return self.changed_course(coming)
        if kind < 0.52:
            take = [parts_of(token).word for token in coming[: length + (random.random() < 0.7)]] or take
            at = len(take) - 1 if random.random() < 0.7 else random.randrange(len(take))
            # Without an editing term, "the red pen, the blue pen" is a list.
            is_bare = plain_word(take[at]) not in self.dangling
            take[at] = self.mistaken(take[at])
            terms = (
                self.aside(self.hard_terms, 1)
                if is_bare or random.random() < 0.12
                else self.aside(self.soft_terms, 0.15)
            )
            return [(word, REPAIR) for word in take] + terms if terms or not is_bare else []
        if kind < 0.57 and len(coming) > 4:  # The repair puts a word in, or leaves one out.
            take = [parts_of(token).word for token in coming[: random.randint(3, 4)]]
            take[1:2] = [] if random.random() < 0.6 else [take[1], self.mistaken(take[2])]
            is_unfinished = plain_word(take[-1]) in self.dangling
            return [(word, REPAIR) for word in take] + self.aside(self.soft_terms, 0.1 if is_unfinished else 1)
        if kind < 0.72 and begins:
            opening = [parts_of(token).word for token in random.choice(self.sentences)[: random.randint(2, 4)]]
            while opening and (
                plain_word(opening[-1]) not in self.dangling or plain_word(opening[0]) in self.lexicon.fillers
            ):
                opening.pop()
            return [(word, REPAIR) for word in opening] + self.aside(self.markers, 0.2) if len(opening) > 1 else []
        if kind < 0.76:
            return self.fragment(coming[0], 1)
        return self.aside(self.openers if begins else self.markers, 0.75)

    def disfluent(self, tokens: Sequence[str]) -> Tagged:
        random, tagged = self.random, []
        rate, comma = random.choice((0.01, 0.03, 0.06)), random.choice((0, 0.3, 1))
        fillers = random.choice((0, 0.02, 0.06))
        for index, token in enumerate(tokens):
            begins = begins_sentence(tokens, index)
            # People stumble where they plan: at a sentence's start, and on the small words that open a phrase.
            weight = 5 if begins else 1.6 if self.rank(token) < FUNCTION_WORDS else 0.35
            coming = list(takewhile(lambda word: not ends_sentence(word), tokens[index : index + 7]))
            added = self.before(coming, begins) if len(coming) > 1 and random.random() < rate * weight else []
            if added:
                tagged += self.punctuated(added, comma, begins and token[0].isupper())
                if (
                    added[0][1] in (MARKER, FILLER_GROUP)
                    and not begins
                    and random.random() < comma
                    and tagged[-len(added) - 1][0][-1].isalnum()
                ):
                    tagged[-len(added) - 1] = tagged[-len(added) - 1][0] + ",", KEEP
                token = self.lowered(token) if begins and random.random() < 0.8 else token
            elif token in EMPHATIC_WORDS and random.random() < 0.3:
                tagged.append((token + "," * (random.random() < comma), KEEP))
            elif self.fillers and not begins and random.random() < fillers:
                # Most fillers take nothing back.
                if tagged[-1][0][-1].isalnum() and random.random() < comma:
                    tagged[-1] = tagged[-1][0] + ",", KEEP
                tagged += self.punctuated([(random.choice(self.fillers), FILLER_GROUP)], comma, False)
            tagged.append((token, KEEP))
        return tagged

    def lowered(self, token: str) -> str:
        return token if plain_word(token).partition("'")[0] == "i" or self.rank(token) > 1500 else token.lower()

    def punctuated(self, added: Tagged, comma: float, is_capital: bool) -> Tagged:
        """Punctuate the added words. Some transcribers mark each break with a comma or a dash, and others do not."""
        marked = []
        for index, (word, label) in enumerate(added):
            is_last = index + 1 == len(added) or added[index + 1][1] != label
            stop = (
                ""
                if not is_last or label == FRAGMENT or self.random.random() >= comma
                else self.random.choice(",,,,,,,,-\u2026" if label in (REPEAT, REPAIR) else ",")
            )
            word = (
                word[0].upper() + word[1:] if is_capital and not index else self.lowered(word) if is_capital else word
            )
            marked.append((word + stop, label))
        return marked
