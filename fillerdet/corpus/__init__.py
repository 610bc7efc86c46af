"""Reading a labelled corpus in any of the layouts in docs/corpus.md."""
