#!/usr/bin/env bash
# Makes the bundled CRNN and the candidate path's classifiers: experiments/recipes/fillers/run.sh DATA WORK
# DATA holds the folders corpus and voices. Run it again to resume.
set -euo pipefail
for stage in prepare encode copies encode listener assemble crnn polish gaps fusion; do
    echo "$stage"
    python -m "experiments.recipes.fillers.$stage" "$@"
done
