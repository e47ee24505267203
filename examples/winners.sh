#!/bin/sh
# A Markdown map of the tightest method: a row for each N, and a column for each value of one input.
# Usage: winners.sh COLUMN OPTIONS..., where OPTIONS are those of vcbound sweep.
set -eu
across=$1
shift
vcbound sweep "$@" --best --digits 6 --columns "N,$across,method,bound" --format tsv --no-header |
    awk -F '\t' -v name="$across" '
        !($1 in rows) { rows[$1]; order[++n] = $1 }
        !($2 in seen) { seen[$2]; head = head " " name " = " $2 " |"; rule = rule "---|" }
        { line[$1] = line[$1] " " ($4 < 1 ? $3 " " $4 : "none") " |" }
        END {
            print "| N |" head "\n|---:|" rule
            for (i = 1; i <= n; i++) print "| " order[i] " |" line[order[i]]
        }'
