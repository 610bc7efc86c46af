"""A baseline: Whisper, prompted to write fillers, with its own word times. Prints fillerdet's CSV.

python -m experiments.benchmarks.prompted_whisper AUDIO... [--words DIR]
"""

import argparse
import json
import sys
from pathlib import Path

import soundfile

from fillerdet import Detection, Event, Word
from fillerdet.core.clock import SAMPLE_RATE
from fillerdet.formats.lists import write_csv
from fillerdet.language.written_fillers import split_words_and_fillers
from fillerdet.recognition.whisper import WhisperRecogniser

MODEL = "openai/whisper-small"
PROMPT = "Um, so, uh, I was like, um, thinking that, uh, we could, um, try it. Uh, yeah."
# The prompt reaches only a call's first 30 s.
CORE_SECONDS, CONTEXT_SECONDS = 26, 1.5


def words_in(path: Path, recogniser: WhisperRecogniser) -> list[Word]:
    samples, words = soundfile.read(path, dtype="float32")[0], []
    for core in range(0, len(samples) // SAMPLE_RATE, CORE_SECONDS):
        start, end = max(0, core - CONTEXT_SECONDS), core + CORE_SECONDS + CONTEXT_SECONDS
        heard = recogniser(samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])
        moved = (Word(start + a, start + b, text) for a, b, text, _ in heard)
        words += [word for word in moved if core <= (word.start + word.end) / 2 < core + CORE_SECONDS]
    return words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, nargs="+")
    parser.add_argument("--words", type=Path, help="keep each transcript here")
    parser.add_argument("--unprompted", action="store_true", help="let it write as it does by itself")
    args = parser.parse_args()
    recogniser = WhisperRecogniser(MODEL)
    recogniser.options["language"] = "en"
    if not args.unprompted:
        recogniser.options["prompt_ids"] = recogniser.pipeline.tokenizer.get_prompt_ids(PROMPT, "pt")
    detections = []
    for path in args.audio:
        words = words_in(path, recogniser)
        if args.words:
            entries = [{"start": start, "end": end, "word": text} for start, end, text, _ in words]
            (args.words / f"{path.stem}.json").write_text(json.dumps({"words": entries}))
        detections.append(
            Detection(
                str(path),
                0,
                tuple(Event(span.start, span.end, span.label, 1) for span in split_words_and_fillers(words)[1]),
            )
        )
    sys.stdout.write(write_csv(detections))


if __name__ == "__main__":
    main()
