"""Spoken commands with corrections, which no corpus that we train on has. The patterns are model-written."""
