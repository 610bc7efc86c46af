"""Make what goes with the default recogniser: the word aligner, the fusion weights, and the weights for repeats.

    python -m experiments.recipes.recognition DATA WORK

It replaces the bundled files, and resumes from what it finds in WORK.
"""

from experiments.recipes.fillers.work import work_from_arguments
from experiments.recipes.recognition.fusion import fit_fusion
from experiments.recipes.recognition.repeats import fit_repeats
from experiments.recipes.recognition.word_edges import train_word_edges

if __name__ == "__main__":
    work = work_from_arguments(__doc__)
    train_word_edges(work)
    fit_fusion(work)
    fit_repeats(work)
