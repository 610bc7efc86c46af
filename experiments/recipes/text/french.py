"""Make the bundled French tagger. It takes three minutes of one core.

    python -m experiments.recipes.text.french DATA WORK

DATA holds the folder `text`.
"""

from dataclasses import replace

from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.text.auxiliary import SENTENCE_END, AuxiliaryModule, with_sentence_ends
from experiments.recipes.text.commands.patterns import Commands
from experiments.recipes.text.commands.varying import varied, with_other_words
from experiments.recipes.text.french_text import spliced
from experiments.recipes.text.stages import Stages
from experiments.recipes.text.start import compact, starting_tagger
from experiments.sentences.patterns import drawn
from fillerdet.core.labels import REPAIR, REPEAT
from fillerdet.corpus.text import read_text_corpus
from fillerdet.text.tagging.tagger import BUNDLED_TAGGERS, Tagger
from fillerdet.training.text.batches import Pool, run_together
from fillerdet.training.text.fine_tuning import fluent_pool
from fillerdet.training.text.module import load_tagger_network, save_tagger, with_scores

RATE, STEPS = 1e-3, 700
SPLICED, SENTENCES, COMMANDS = 14_000, 12_000, 6000
THRESHOLDS = {REPEAT: 0.3, REPAIR: 0.3}


def main() -> None:
    work = work_from_arguments(__doc__)
    start = Tagger(starting_tagger("fr", work.folder / "french"))
    lexicon = compact(start.lexicon)
    stages = Stages(work.folder / "french", lexicon, "fr")
    real = read_text_corpus(work.data / "text" / "french-train.jsonl")
    # The labelled text is small, so the starting tagger's scores of more text keep it from being learned by heart.
    more = spliced([text.words for text in real], SPLICED)
    taught = with_scores(more, stages.scores("spliced", start.scores, more))
    sentences = with_other_words(drawn("french-train", "french-slots", SENTENCES), lexicon)
    pools = [
        Pool([*map(with_sentence_ends, real)], 0.25),
        Pool([*map(with_sentence_ends, taught)], 0.45),
        Pool(sentences, 0.17),
        Pool(varied(Commands("fr").texts(COMMANDS), lexicon, "fr"), 0.08),
        fluent_pool(real, 0.05),
    ]
    network = load_tagger_network(start.folder, lexicon)
    stages.run("last", AuxiliaryModule(network, {SENTENCE_END: 0.3}), lambda: [*map(run_together, pools)], STEPS, RATE)
    settings = replace(start.settings, thresholds=start.settings.thresholds | THRESHOLDS)
    save_tagger(network, settings, lexicon, BUNDLED_TAGGERS / "fr")


if __name__ == "__main__":
    main()
