"""Reading a labelled corpus as people have it. docs/corpus.md describes the layouts."""
