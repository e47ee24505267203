#!/bin/sh
# In a pipe vcbound writes CSV, which other tools take as it is.
set -eu

echo "awk: the first N of the grid at which each method guarantees a risk of 0.3"
vcbound sweep -N 1000:20000:1000 -h 10 -r 0.2 --method ghost-moment,4.6,vapnik \
    --columns method,N,bound --no-header |
    awk -F, '$3 <= 0.3 && !seen[$1]++ { print $1, $2 }'

echo "sqlite3: the mean share of Vapnik's margin that each method saves"
vcbound sweep -N 1e4:1e6:log5 -h 5,10 -r 0:0.2:0.1 --method ghost-moment,leboeuf,4.6 |
    sqlite3 :memory: '.import --csv /dev/stdin bounds' \
        'SELECT method, round(avg(gain), 2) FROM bounds GROUP BY method ORDER BY 2 DESC'
