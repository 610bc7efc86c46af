"""Measuring a model on a labelled corpus. docs/evaluation.md defines the figures."""
