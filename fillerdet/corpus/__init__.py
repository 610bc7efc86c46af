"""Reading a labelled corpus as people have it. docs/corpus.md describes the layouts."""

from fillerdet.corpus.reader import read_corpus
from fillerdet.corpus.types import DEV, TEST, TRAIN, Corpus, Recording
from fillerdet.corpus.vocabulary import Vocabulary

__all__ = ["DEV", "TEST", "TRAIN", "Corpus", "Recording", "Vocabulary", "read_corpus"]
