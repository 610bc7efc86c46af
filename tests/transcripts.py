"""One conversation in each format that `clean` reads. A turn is a speaker and their words, each of which lasts 1 s."""

import json
from itertools import accumulate

from fillerdet.formats.escaping import clock_time


def bare(word):
    return word.strip(",.?")


def timed(turns):
    """Each turn as its speaker, start, end and text, and its words with their starts."""
    starts = accumulate((len(words) for _, words in turns), initial=0)
    return [
        (who, start, start + len(words), " ".join(words), [*enumerate(words, start)])
        for (who, words), start in zip(turns, starts, strict=False)
    ]


def whole(turns):
    return " ".join(word for _, words in turns for word in words)


def whisper(turns):
    segments = [
        {"id": start, "start": start, "end": end, "text": f" {text}", "speaker": who, "avg_logprob": -0.25}
        | {"words": [{"word": f" {word}", "start": at, "end": at + 1} for at, word in words]}
        for who, start, end, text, words in timed(turns)
    ]
    return {"text": f" {whole(turns)}", "segments": segments, "language": "en"}


def openai(turns):
    return {
        "task": "transcribe",
        "text": whole(turns),
        "segments": [{"start": start, "end": end, "text": f" {text}"} for _, start, end, text, _ in timed(turns)],
        "words": [{"word": bare(word), "start": at, "end": at + 1} for *_, words in timed(turns) for at, word in words],
    }


def deepgram(turns):
    def entries(who, words):
        return [
            {"word": bare(word).lower(), "start": at, "end": at + 1, "speaker": who, "punctuated_word": word}
            for at, word in words
        ]

    paragraphs = {
        "transcript": "\n\n".join(f"Speaker {who}: {' '.join(words)}" for who, words in turns),
        "paragraphs": [
            {"sentences": [{"text": text, "start": start, "end": end}], "speaker": who, "start": start, "end": end}
            for who, start, end, text, _ in timed(turns)
        ],
    }
    words = [entry for who, *_, words in timed(turns) for entry in entries(who, words)]
    utterances = [
        {"start": start, "end": end, "transcript": text, "words": entries(who, words)}
        for who, start, end, text, words in timed(turns)
    ]
    best = {"transcript": whole(turns), "confidence": 0.99, "words": words, "paragraphs": paragraphs}
    return {"metadata": {"channels": 1}, "results": {"channels": [{"alternatives": [best]}], "utterances": utterances}}


def aws(turns):
    items, segments, labels = [], [], []
    for who, start, end, text, words in timed(turns):
        first, times = len(items), {"start_time": f"{start}.0", "end_time": f"{end}.0"}
        spans = [{"start_time": f"{at}.0", "end_time": f"{at + 1}.0"} for at, _ in words]
        for span, (_, word) in zip(spans, words, strict=True):
            items.append({"id": len(items), "type": "pronunciation", "alternatives": [{"content": bare(word)}], **span})
            if word != bare(word):
                items.append({"id": len(items), "type": "punctuation", "alternatives": [{"content": word[-1]}]})
        segments.append({"transcript": text, **times, "items": [*range(first, len(items))]})
        labels.append({**times, "speaker_label": who, "items": [span | {"speaker_label": who} for span in spans]})
    results = {"transcripts": [{"transcript": whole(turns)}], "speaker_labels": {"segments": labels}, "items": items}
    return {"jobName": "talk", "results": results | {"audio_segments": segments}}


def google(turns, keys=("startTime", "endTime"), time=lambda at: {"seconds": str(at), "nanos": 0}):
    def entries(words, **more):
        return [{keys[0]: time(at), keys[1]: time(at + 1), "word": word, **more} for at, word in words]

    results = [{"alternatives": [{"transcript": text, "words": entries(words)}]} for *_, text, words in timed(turns)]
    again = [entry for who, *_, words in timed(turns) for entry in entries(words, speakerTag=who)]
    return {"results": [*results, {"alternatives": [{"words": again}]}]}


def assembly(turns):
    def entries(who, words):
        return [
            {"text": word, "start": 1000 * at, "end": 1000 * at + 1000, "confidence": 1, "speaker": who}
            for at, word in words
        ]

    utterances = [
        {"text": text, "start": 1000 * start, "end": 1000 * end, "speaker": who, "words": entries(who, words)}
        for who, start, end, text, words in timed(turns)
    ]
    return {"text": whole(turns), "words": [w for own in utterances for w in own["words"]], "utterances": utterances}


def rev(turns):
    def elements(words):
        for at, word in words:
            yield {"type": "text", "value": bare(word), "ts": at, "end_ts": at + 1}
            yield from ({"type": "punct", "value": sign} for sign in word[len(bare(word)) :] + " ")

    return {"monologues": [{"speaker": who, "elements": [*elements(words)]} for who, *_, words in timed(turns)]}


VENDORS = {
    "whisper": whisper,
    "openai": openai,
    "deepgram": deepgram,
    "aws": aws,
    "google": google,
    "google2": lambda turns: google(turns, ("startOffset", "endOffset"), lambda at: f"{at}s"),
    "assembly": assembly,
    "rev": rev,
}


def srt(turns):
    return "".join(
        f"{number}\n{clock_time(start, ',')} --> {clock_time(end, ',')}\n{who}: {text}\n\n"
        for number, (who, start, end, text, _) in enumerate(timed(turns), 1)
    )


def vtt(turns):
    cues = (f"{clock_time(a)} --> {clock_time(b)} line:0\n<v {who}>{text}\n" for who, a, b, text, _ in timed(turns))
    return "WEBVTT\n\n" + "\nNOTE um, the the note\n\n".join(cues)


def ass(turns):
    head = "[Script Info]\n; um, um\n\n[Events]\nFormat: Layer, Start, End, Style, Name, Effect, Text\n"
    return head + "".join(
        f"Dialogue: 0,{clock_time(start)[1:-1]},{clock_time(end)[1:-1]},Default,{who},,{{\\an8}}{text}\n"
        for who, start, end, text, _ in timed(turns)
    )


def tiers(turns):
    """For each speaker, a tier of sentences and one of bare words. Gestures repeat themselves."""
    found = {"RH": [(at, at + 1, ("stroke", "stroke", "up", "up")[at % 4]) for at in range(len(whole(turns).split()))]}
    for who, start, end, text, words in timed(turns):
        found.setdefault(f"{who} - speech", []).append((start, end, text))
        found.setdefault(f"{who} - words", []).extend((at, at + 1, bare(word)) for at, word in words)
    return found


def textgrid(turns):
    end = len(whole(turns).split())
    lines = ['File type = "ooTextFile"\nObject class = "TextGrid"\n', 0, end, "<exists>", len(tiers(turns))]
    for name, spans in tiers(turns).items():
        lines += ['"IntervalTier"', f'"{name}"', 0, end, len(spans), *(f'{a}\n{b}\n"{text}"' for a, b, text in spans)]
    return "\n".join(map(str, lines)) + "\n"


def eaf(turns):
    slots = (f'<TIME_SLOT TIME_SLOT_ID="t{at}" TIME_VALUE="{at}000"/>' for at in range(len(whole(turns).split()) + 1))
    body = "".join(
        f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="t">'
        + "".join(
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{nth}x{a}" TIME_SLOT_REF1="t{a}" TIME_SLOT_REF2="t{b}">'
            f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            for a, b, text in spans
        )
        + "</TIER>"
        for nth, (name, spans) in enumerate(tiers(turns).items())
    )
    return f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{''.join(slots)}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


def rows(turns, row):
    return "".join(row.format(who, at, at + 1, bare(word)) for who, *_, words in timed(turns) for at, word in words)


WRITERS = {f"{name}.json": lambda turns, write=write: json.dumps(write(turns)) for name, write in VENDORS.items()} | {
    "a.txt": lambda turns: "".join(f"[{clock_time(at)}] {who}: {text}\n" for who, at, _, text, _ in timed(turns)),
    "a.srt": srt,
    "a.vtt": vtt,
    "a.ass": ass,
    "a.TextGrid": textgrid,
    "a.eaf": eaf,
    "a.ctm": lambda turns: rows(turns, "talk {0} {1} 1 {3}\n"),
    "a.csv": lambda turns: "speaker,start,end,word\n" + rows(turns, "{0},{1},{2},{3}\n"),
}
