#!/bin/sh
# Size a study before it starts. Planning at an expected error rate is a choice made in advance.
set -eu

echo "Examples for a risk of at most 0.25, with h = 10 and a training error of 0.2:"
vcbound plan --target 0.25 -h 10 -e 0.01 -r 0.2 --method ghost-moment,4.6,vapnik --columns method,N

echo "The richest class that 50,000 examples support:"
vcbound plan --solve h --target 0.25 -N 50000 -e 0.01 -r 0.2 --method ghost-moment --format value

echo "Test examples to show a risk below 1%, if the model makes no error on them:"
vcbound plan --target 1% --class-size 1 --errors 0 --method occam --format value
