#!/bin/sh
# Pick a model, and say what its score proves.
set -eu
cd "$(dirname "$0")"

echo "500 runs scored on one validation set:"
vcbound local -N 2000 --candidates runs.csv --columns rule,r1,method,bound --digits 4

echo "Four classes of rising VC dimension, scored on their training set:"
vcbound sweep --input models.csv -N 10000 --select --method ghost-moment \
    --columns model,h,r1,bound,selected --digits 4
