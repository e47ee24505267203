#!/bin/sh
# The comparison that courses make (Learning From Data, Problem 2.20), with ghost-moment beside it.
# At N = 5 all are vacuous, and --no-clip still ranks the textbook's four.
set -eu

vcbound sweep -N 5,1e4 -h 50 -r 0 --growth power --no-clip --format table \
    --method vc-original,rademacher,parrondo,devroye,ghost-moment --no-header --long \
    --columns N,method,bound
