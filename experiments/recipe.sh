#!/usr/bin/env bash
# Makes everything that is bundled: experiments/recipe.sh CORPUS WORK. It replaces fillerdet/assets/model and candidates.
set -euo pipefail
corpus=$1 work=$2 assets=fillerdet/assets
train=(fillerdet train "$work/corpus" --teacher "$work/teacher" --max-minutes 600)

[ -e "$work/corpus/events.csv" ] || python -m experiments.prepare "$corpus" -o "$work/corpus"
python -m experiments.teacher "$corpus" -o "$work/teacher"
python -m experiments.grafts "$corpus" "$work/corpus" --teacher "$work/teacher"
"${train[@]}" -o "$work/first" --from none --max-steps 18000

python -m experiments.hard_negatives "$corpus" "$work/corpus" --model "$work/first"
python -m experiments.grafts "$corpus" "$work/corpus" --teacher "$work/teacher"
"${train[@]}" -o "$work/second" --from "$work/first" --retrain --max-steps 17500
python -m experiments.settle "$work/corpus" "$work"/{first,second} --teacher "$work/teacher" -o "$work/model"
cp "$work"/model/{model.json,model.onnx,weights.safetensors} "$assets/model"

python -m experiments.experts "$corpus" "$work/corpus" --teacher "$work/teacher" -o "$assets/candidates"
python -m experiments.fusion "$corpus"
