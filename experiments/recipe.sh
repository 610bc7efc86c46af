#!/usr/bin/env bash
# Makes the bundled model: experiments/recipe.sh CORPUS WORK. The model lands in WORK/model.
set -euo pipefail
corpus=$1 work=$2

[ -e "$work/corpus/events.csv" ] || python -m experiments.prepare "$corpus" -o "$work/corpus"
python -m experiments.teacher "$corpus" -o "$work/teacher"
python -m experiments.grafts "$work/corpus" --teacher "$work/teacher"
fillerdet train "$work/corpus" -o "$work/first" --from none --teacher "$work/teacher" --max-steps 18000 --max-minutes 600
python -m experiments.hard_negatives "$corpus" "$work/corpus" --model "$work/first"
fillerdet train "$work/corpus" -o "$work/model" --from "$work/first" --max-steps 40
