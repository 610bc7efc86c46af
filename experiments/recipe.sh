#!/usr/bin/env bash
# Makes the bundled model: experiments/recipe.sh CORPUS WORK. Run it again to resume.
set -euo pipefail
corpus=$1 work=$2

[ -e "$work/corpus/events.csv" ] || python -m experiments.prepare "$corpus" -o "$work/corpus"
python -m experiments.teacher "$corpus" -o "$work/teacher"
python -m experiments.grafts "$work/corpus" --teacher "$work/teacher"
fillerdet train "$work/corpus" -o "$work/model" --from none --teacher "$work/teacher" --max-steps 20000 --max-minutes 600
