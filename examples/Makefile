# Every bound that Catoni (2004) works out, beside the paper's figure: a CSV, a LaTeX table and a plot.
# vcbound puts a file in place only when it is whole, so a failed or killed run leaves no stale target.

EXAMPLE = -h 10 -e 0.01 -r 0.2

.PHONY: all
all: build/catoni.csv build/catoni.tex build/shadow.pdf

build/catoni.csv: catoni.csv | build
	vcbound sweep --input $< $(EXAMPLE) -o $@

build/catoni.tex: catoni.csv | build
	vcbound sweep --input $< $(EXAMPLE) --columns method,N,k,bound,paper --digits 6 -o $@

# The rows go to standard output, so that this rule makes one file and is safe under make -j.
build/shadow.pdf: | build
	vcbound sweep -N 1000 $(EXAMPLE) -k 1:40:1 --method 4.2,4.4,4.6 --plot $@ >/dev/null

build:
	mkdir -p $@
