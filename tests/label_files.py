"""Label files as other programs write them."""

import pympi
from praatio import textgrid


def write_textgrid(path, tiers, duration=70, form="long_textgrid"):
    grid = textgrid.Textgrid()
    for name, spans in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, spans, 0, duration))
    grid.save(str(path), form, includeBlankSpaces=True)


def write_eaf(path, spans):
    document = pympi.Eaf()
    for start, end, label in spans:
        document.add_annotation("default", round(start * 1000), round(end * 1000), label)
    document.to_file(str(path))


def write_rows(path, pattern, spans, header=""):
    rows = (
        pattern.format(start=start, end=end, length=round(end - start, 3), label=label) for start, end, label in spans
    )
    path.write_text(header + "".join(f"{row}\n" for row in rows), "utf-8")


def timed(words, length=0.3):
    """A span for each word, one a second."""
    return [(number, number + length, word) for number, word in enumerate(words.split(), start=1)]
