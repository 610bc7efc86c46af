"""Make the bundled French tagger, and one that sees no disfluency labels, to compare.

    python -m experiments.recipes.french DATA WORK

The second has the fluent side of half the training sentences, and the other half as transcripts with no labels.
"""

import shutil

import fillerdet
from experiments.recipes.fillers.work import work_from_arguments
from fillerdet.corpus.text import read_text_corpus
from fillerdet.text.tagger import BUNDLED_TAGGERS

STEPS = 250


def main() -> None:
    work = work_from_arguments(__doc__)
    labelled, plain, text = work.folder / "french" / "labelled", work.folder / "french" / "plain", work.data / "text"
    for folder in (labelled, plain):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(text / "french-dev.jsonl", folder / "french-dev.jsonl")
    shutil.copyfile(text / "french-train.jsonl", labelled / "french-train.jsonl")
    texts = read_text_corpus(text / "french-train.jsonl")
    (plain / "fluent.txt").write_text("\n".join(" ".join(text.fluent) for text in texts[::2]), "utf-8")
    (plain / "transcripts.txt").write_text("\n".join(" ".join(text.words) for text in texts[1::2]), "utf-8")
    runs = (labelled, BUNDLED_TAGGERS / "fr", STEPS), (plain, work.folder / "french" / "without-labels", None)
    for corpus, output, steps in runs:
        result = fillerdet.train(
            corpus, output, task="text", language="fr", start="none", max_steps=steps, max_minutes=60, overwrite=True
        )
        print(output, result.gains, flush=True)


if __name__ == "__main__":
    main()
