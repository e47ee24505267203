#!/bin/sh
# Rows are independent, so a sweep splits along its first variable, N. Each part gets a file of its
# own, and the parts joined in order are the bytes of the single sweep.
set -eu
parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT
sizes="1000 2000 4000 8000"

printf '%s\n' $sizes |
    xargs -P 4 -I{} vcbound sweep -N {} -h 1:50 -r 0:0.3:0.01 --method 4.6 -o "$parts/{}.csv"

for N in $sizes; do cat "$parts/$N.csv"; done | awk 'NR == 1 || !/^N,/'
