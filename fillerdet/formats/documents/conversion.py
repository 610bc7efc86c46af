"""Write a document's text in another format than it came in."""

import html
import re
from pathlib import Path

from fillerdet.core.errors import FillerdetError
from fillerdet.core.words import Word
from fillerdet.formats.documents.cues import MARKUP
from fillerdet.formats.documents.opening import SUFFIXES, read_document
from fillerdet.formats.transcripts.writers import write_transcript

SUBTITLES = (".srt", ".vtt", ".ass", ".ssa")
FROM_CUES = {".txt": "text", ".srt": "srt", ".vtt": "vtt", ".textgrid": "textgrid"}


def converted(text: str, suffix: str, target: Path) -> str:
    """Return `text`, whose format has `suffix`, in the format that `target` names. Any other name changes nothing."""
    wanted = target.suffix.lower()
    if wanted == suffix or wanted not in SUFFIXES or (suffix not in SUFFIXES and wanted == ".txt"):
        return text
    if suffix in SUBTITLES and wanted in SUBTITLES:
        return as_subtitles(text, suffix, wanted)
    cues = [cue for cue in read_document(Path(f"text{suffix}"), text).cues if cue.is_speech and cue.text.strip()]
    words = [
        Word(cue.time.start, cue.time.end, html.unescape(" ".join(MARKUP.sub("", cue.text).split())), cue.speaker)
        for cue in cues
        if cue.time
    ]
    if wanted not in FROM_CUES or len(words) < len(cues):
        reason = "text without times" if len(words) < len(cues) else suffix
        raise FillerdetError(f"{target}: {reason} cannot be written as {wanted}; end the name in {suffix or '.txt'}")
    return write_transcript(sorted(words, key=lambda word: word.start), 0, FROM_CUES[wanted])


def as_subtitles(text: str, suffix: str, wanted: str) -> str:
    import pysubs2

    # It reads styles, but drops WebVTT's voices and keeps its notes, so it gets only the cues.
    document = read_document(Path(f"text{suffix}"), text)
    subtitles = pysubs2.SSAFile.from_string(text, suffix[1:]) if suffix in (".ass", ".ssa") else pysubs2.SSAFile()
    for cue in () if subtitles.events else document.cues:
        assert cue.time
        said = re.sub(r"<(/?)([biu])>", lambda tag: f"{{\\{tag[2]}{int(not tag[1])}}}", cue.text.strip())
        said = re.sub(r"</?(?:[cv]|font|lang|\d+:)[^<>\n]*>", "", said).replace("\n", "\\N")
        start, end = (round(1000 * seconds) for seconds in (cue.time.start, cue.time.end))
        subtitles.append(
            pysubs2.SSAEvent(start, end, html.unescape(said) if suffix == ".vtt" else said, name=cue.speaker or "")
        )
    for event in subtitles if wanted in (".srt", ".vtt") else ():
        event.text = f"{event.name}: {event.text}" if event.name else event.text
        event.text = html.escape(event.text, quote=False) if wanted == ".vtt" else event.text
    return subtitles.to_string(wanted[1:])
