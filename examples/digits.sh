#!/bin/sh
# What a search and a test set prove. The files come from digits.py; give its folder to use your own.
set -eu
cd "${1:-$(dirname "$0")}"

echo "The search, on the 1197 training images:"
vcbound local -N 1197 --candidates cv_results.csv --accuracy mean_test_score \
    --columns rule,method,bound --digits 3

echo "The refitted winner against two other models, on the 600 test images:"
vcbound difference --predictions digits.csv --label truth --models svm,neighbours,tree \
    --columns model_a,model_b,lower,bound,verdict --digits 2

# All three were scored, so all three are in the certificate, whichever one is shipped.
vcbound holdout --predictions digits.csv --label truth --models svm,neighbours,tree --format report
