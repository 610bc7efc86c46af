"""The rating page. A committee learns from each rating, and the most informative chunk is played next."""

from collections.abc import Iterator, Sequence
from threading import RLock
from typing import Any

import numpy as np

from fillerdet.audio.cache import AudioCache
from fillerdet.audio.finding import distinct_names
from fillerdet.conversation.fingerprint import check_still_fits, fingerprint_of
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.core.errors import FillerdetError
from fillerdet.core.intervals import Interval, bounds
from fillerdet.detection.recordings import Recordings
from fillerdet.formats.labels.ratings import Stretch
from fillerdet.formats.stored.ratings import StoredRatings, ratings_path, read_ratings
from fillerdet.prosody.committee import Committee
from fillerdet.prosody.hesitation import Chunk, chunks_of, feature_rows
from fillerdet.prosody.learning import FEWEST_RATINGS, fit_committee, worth_rating
from fillerdet.review.changes import Change, Item, applied
from fillerdet.review.local import LocalHandler, LocalServer
from fillerdet.review.playback import as_wav

SCALE, CONTEXT_SECONDS, SHORTEST_SECONDS = (-3, 3), 0.25, 0.6
# Ratings have stopped helping when so many of the latest have moved the suggestions by less than this.
LATEST, LEAST_CHANGE, FEWEST_TO_STOP = 10, 0.15, 30


class RatingSession:
    """The state of the rating page. The ratings files are read again before each change, so that none is lost."""

    def __init__(self, recordings: Recordings, start: Committee) -> None:
        recordings.check_are_files("review")
        self.start, self.lock, self.cache = start, RLock(), AudioCache()
        self.chunks: list[Chunk] = []
        self.places: list[Interval] = []
        self.blank: dict[str, StoredRatings] = {}
        reached = 0.0
        for block in self.cache.stored(self.excerpts(recordings), 1):
            self.places.append(Interval(reached, reached := reached + block.shape[1] / SAMPLE_RATE))
        if not self.chunks:
            raise FillerdetError("there is no speech to rate")
        self.names = dict(zip(recordings.paths, distinct_names(recordings.paths, with_suffix=True), strict=True))
        # The starting model's rating is one more feature, so a few ratings only have to correct it.
        self.rows = np.column_stack([rows := feature_rows(self.chunks), start.rate(rows)[0]])
        self.ratings = self.stored_ratings()
        self.offered: dict[str, int | None] = {}
        self.history: dict[int, np.ndarray] = {}
        self.skipped: set[int] = set()
        self.learn()

    def close(self) -> None:
        self.cache.close()

    def excerpts(self, recordings: Recordings) -> Iterator[np.ndarray]:
        for conversation in recordings.conversations():
            spans = {}
            for track in conversation.tracks:
                self.blank[track.path] = StoredRatings(track.media.duration, fingerprint_of(track))
                stored = self.stored(track.path)
                check_still_fits(ratings_path(track.path), stored.duration, stored.fingerprint, track)
                spans[track.path] = [Stretch(*times) for times in stored.ratings]
            # What was rated stays as it is, though another model or release would split the speech elsewhere.
            earlier = chunks_of(conversation, spans) if any(spans.values()) else []
            fresh = [
                chunk
                for chunk in chunks_of(conversation)
                if chunk.duration >= SHORTEST_SECONDS and not any(chunk.overlap(span) > 0 for span in spans[chunk.file])
            ]
            for chunk in (chunk for chunk in earlier + fresh if chunk.features is not None):
                self.chunks.append(chunk)
                yield conversation.mix(*bounds(chunk.widened(CONTEXT_SECONDS)))[None]

    def stored(self, audio: str) -> StoredRatings:
        blank = self.blank[audio]
        return (
            read_ratings(path)
            if (path := ratings_path(audio)).exists()
            else StoredRatings(blank.duration, blank.fingerprint)
        )

    def stored_ratings(self) -> dict[int, float]:
        stored = {audio: self.stored(audio).ratings for audio in self.blank}
        given = {number: stored[chunk.file].get(bounds(chunk)) for number, chunk in enumerate(self.chunks)}
        return {number: rating for number, rating in given.items() if rating is not None}

    def learn(self) -> None:
        rated, values = list(self.ratings), np.array([*self.ratings.values()])
        self.committee = self.start
        if len(rated) >= FEWEST_RATINGS and values.std():
            last = self.rows.shape[1] - 1
            self.committee = fit_committee(self.rows[rated], values, rated, SCALE, required=[last])
        self.suggestions = self.history[len(rated)] = self.committee.rate(self.rows)[0]

    def decide(self, changes: Sequence[Change], tab: str) -> dict[str, Any]:
        """Save the page's changes, and return those that were made with the new state.

        An item has a chunk's number as its `id`, and its `rating`, which is None if the chunk is skipped.
        """
        with self.lock:
            given = dict.fromkeys(self.skipped) | self.stored_ratings()
            items = {str(number): {"id": str(number), "rating": rating} for number, rating in given.items()}
            made, again = applied(changes, items, ["rating"], self.checked), None
            for change in made:
                number = int((change["before"] or change["after"])["id"])
                old, new = (item and item["rating"] for item in (change["before"], change["after"]))
                if old != new:
                    stored = self.stored((chunk := self.chunks[number]).file)
                    stored.ratings.pop(bounds(chunk), None)
                    stored.ratings |= {} if new is None else {bounds(chunk): new}
                    stored.write(ratings_path(chunk.file))
                (self.skipped.add if change["after"] and new is None else self.skipped.discard)(number)
                again = None if change["after"] else number
            return {"made": made, "refused": len(changes) - len(made), "state": self.state(tab, again)}

    def checked(self, stored: Item | None, after: Item) -> Item:
        rating = after["rating"]
        if not 0 <= int(after["id"]) < len(self.chunks):
            raise FillerdetError("there is no such chunk")
        if rating is not None and not SCALE[0] <= rating <= SCALE[1]:
            raise FillerdetError(f"a rating lies from {SCALE[0]} to {SCALE[1]}")
        return {"id": after["id"], "rating": rating}

    def next_chunk(self, tab: str) -> int | None:
        """Return the chunk that is most worth rating. Those that other tabs are playing come last."""
        worth = worth_rating(self.rows, list(self.ratings))
        worth[list(self.skipped)] = -1
        elsewhere = [number for other, number in self.offered.items() if other != tab and number is not None]
        worth[elsewhere] = np.minimum(worth[elsewhere], 0)
        return int(worth.argmax()) if worth.max() >= 0 else None

    def state(self, tab: str, number: int | None = None) -> dict[str, Any]:
        """Return what a tab shows: the chunk `number`, or else the next one."""
        with self.lock:
            if (ratings := self.stored_ratings()) != self.ratings:
                self.ratings = ratings
                self.learn()
            number = self.offered[tab] = self.next_chunk(tab) if number is None else number
            count = len(self.ratings)
            earlier = self.history.get(count - LATEST)
            change = None if earlier is None else float(np.mean((self.suggestions - earlier) ** 2) ** 0.5)
            errors = [member.error for member in self.committee.members] if self.committee is not self.start else []
            return {
                "chunk": None if number is None else self.described(number),
                "rated": count,
                "chunks": len(self.chunks),
                "error": float(np.median(errors)) if errors else None,
                "change": change,
                "enough": change is not None and change < LEAST_CHANGE and count >= FEWEST_TO_STOP,
            }

    def described(self, number: int) -> dict[str, Any]:
        chunk = self.chunks[number]
        place = {"name": self.names[chunk.file], "speaker": chunk.speaker, "start": chunk.start, "end": chunk.end}
        return {"number": number, "suggestion": float(self.suggestions[number]), **place}

    def sound(self, number: int) -> bytes:
        (samples,) = self.cache.read(*bounds(self.places[number]))
        return as_wav(samples, float(np.abs(samples).max()))


class RatingServer(LocalServer):
    def __init__(self, session: RatingSession, port: int) -> None:
        super().__init__(port, RatingHandler)
        self.session = session


class RatingHandler(LocalHandler):
    server: RatingServer
    first_page = "rate.html"

    def answer(self, route: str, query: dict[str, str]) -> None:
        session = self.server.session
        match self.command, route:
            case "GET", "state":
                self.send_json(session.state(query.get("tab", "")))
            case "GET", "sound":
                self.send(session.sound(int(query["number"])), "audio/wav")
            case "POST", "decisions":
                self.send_json(session.decide(**self.posted(), tab=query.get("tab", "")))
            case _:
                super().answer(route, query)
