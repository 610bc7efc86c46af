#!/usr/bin/env bash
# What ten minutes on phone calls do for a model that never heard any: experiments/fine_tuning.sh CORPUS WORK
# WORK is where recipe.sh has run.
set -euo pipefail
corpus=$1 work=$2

python -m experiments.subset "$work/corpus" -o "$work/without-phone" --sources interview,lecture,read,sneeze
python -m experiments.subset "$corpus" -o "$work/phone" --sources phone
fillerdet train "$work/without-phone" -o "$work/before" --from none --teacher "$work/teacher" --max-steps 1000
fillerdet train "$work/phone" -o "$work/after" --from "$work/before" --max-minutes 10
for model in before after; do
    fillerdet evaluate "$corpus" --split test --model "$work/$model" --errors 0
    python -m experiments.nonverbal_report "$corpus" --split test --model "$work/$model"
done
