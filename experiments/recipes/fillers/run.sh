#!/usr/bin/env bash
# Makes every bundled model that hears fillers, and the music classifier:
# experiments/recipes/fillers/run.sh DATA WORK
# DATA holds the folders corpus and voices. Run it again to resume.
set -euo pipefail
for stage in prepare encode copies encode whisper_classifier assemble crnn polish gaps fusion; do
    echo "$stage"
    python -m "experiments.recipes.fillers.$stage" "$@"
done
for recipe in verifier music; do
    echo "$recipe"
    python -m "experiments.recipes.$recipe" "$1" "$2/second-stage"
done
echo recognition
python -m experiments.recipes.recognition "$1" "$2/recognition"
