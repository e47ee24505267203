"""Command lines that need no file. Each was answered by at least one release."""

PAPER = "-N 1000 -h 10 -e 0.01 -r 0.2"
FORMATS = ["csv", "tsv", "json", "jsonl"]

CASES = [
    PAPER,
    f"{PAPER} --method all",
    f"{PAPER} --best",
    f"{PAPER} -k 4",
    f"{PAPER} --tune-at 0.1 --best",
    "-N 100 -h 1400 -r 0",
    "-N 500 --class-size 2^40 --errors 7",
    "-N 569 --class stumps:30 -r 0.0777",
    "-N 1e10 --class halfspaces:3 -r 0.6",
    "-N 77 --class intervals -r 0 --shadow-size 154",
    "-N 1e6 -h 3 --growth sauer -r 1/3",
    "-N 4000 --bits 30 --errors 80",
]

COMPLEXITIES = """\
-h 0
-h 4 --growth exp
-h 4 --growth power
--class-size 1e40
--class-size e^50
--class thresholds
--class boxes:2
--class tree:splits=3,features=8
--class tree:depth=2,features=8,classes=3
--class tree:leaves=5,features=8
--class forest:trees=2,splits=4,features=5
--class linear:features=6,classes=3
--class linear:nonzero=2,features=60
--class relu:3-2-2
--class natarajan:dim=4,classes=3
--nats 12
--prior-mass 1e-6
--entropy worst:40 -k 2
--entropy conditional:40 --mean-entropy 50 -k 2
""".splitlines()

SINGLE = f"""\
inductive {PAPER} --side both
inductive {PAPER} --side lower
inductive {PAPER} --side upper
inductive {PAPER} --alpha 0.2
inductive {PAPER} --zeta 1.5 --method 1.1 --format json
inductive {PAPER} --method 1.1 --format json
inductive {PAPER} --no-clip
inductive {PAPER} --method all --no-clip -h 900
inductive {PAPER} --family textbook
inductive {PAPER} --method 4.6,vapnik,ghost-moment --best
inductive {PAPER} --method 4.6 --method vapnik
inductive {PAPER} -e 0.95
inductive {PAPER} -N 2000 --method vapnik
inductive {PAPER} --delta 0.01 --method vapnik
inductive {PAPER} --delta 0.02 --method vapnik
inductive {PAPER} --fail-above 0.3
inductive {PAPER} --fail-above 0.5
inductive {PAPER} --method 4.6,1.1 --columns k,method,zeta --no-header
inductive {PAPER} --method 4.6 --columns method,origin
inductive {PAPER} --method 4.6,vapnik --no-header
inductive {PAPER} --digits 3
inductive {PAPER} --method 4.6 --digits 2 --format value
inductive {PAPER} --method ghost-moment --side both --format value
inductive {PAPER} --method 4.6 -o out.csv
inductive {PAPER} --method 4.6 -o out.tsv
inductive {PAPER} --method 4.6 --output out.json
inductive {PAPER} --method 4.6 -o out.ndjson
inductive {PAPER} --format table
inductive {PAPER} --format markdown --bold-best
inductive {PAPER} --format latex --booktabs --title Bounds
inductive {PAPER} --format report
inductive {PAPER} --method 4.6 --explain
inductive --samples 1_000 --vc-dim 10 --delta 1% --r1 20% --shadow-ratio 4 --method catoni-4.6
inductive -n 1e3 -h 10 --epsilon 0.01 -r 44/569 --method 4.6
inductive -N 2000 --class-size 64 -r 0 --method hoeffding,realizable,blumer
inductive -N 1e6 -h 10 -r 0.2 --method lugosi,chaining-median,vc-original,parrondo,devroye
inductive -N 1e5 --class thresholds -r 0.1 --method bracketing --side both
transductive -N 1e6 -h 10 -r 0.2 -k 257 --method chaining,5.4 --level 5
transductive {PAPER} --shadow-size 777
holdout -N 200 -r 0.016 --side both --class-size 5
holdout -N 200 -r 0.015000000000000013
holdout -N 200 --errors 200 --side lower
holdout -N 200 --errors 3 --bits 4
holdout -N 200 --errors 3 --nats 4
holdout -N 200 --errors 3 --prior-mass 0.1
holdout -N 200 --errors 3 --format value
holdout -N 200 --errors 3 --fail-above 0.01
local {PAPER}
local {PAPER} --shell 0.4:3 --base 4.6
local {PAPER} --shell 0.4:3 --shell 0.3:1 --best
local {PAPER} --shell 0.4:3 --base 4.3 -k 4 --alpha 0.5
difference -N 5000 --only-a 90 --only-b 140 --side upper
difference -N 5000 --only-a 0 --only-b 0
difference -N 5000 --only-a 90 --only-b 140 --fail-above -0.05
difference -N 5000 --only-a 90 --only-b 140 --format value
pac-bayes -N 1000 --kl 10 -r 0.2
pac-bayes -N 1000 --kl 10 --errors 200 --lambda 300 -k 2
pac-bayes -N 1000 --kl 10 -r 0.2 --best
pac-bayes -N 1000 --kl 10 -r 0.2 --method maurer,thiemann --best --columns method,bound
pac-bayes -N 1000 --kl 10 -r 0.2 --method catoni-2007 --columns bound,best_lambda
compression -N 1000 --size 20 --errors 5 --bits 8
compression -N 1000 --size 20 -r 0 --stable --best
growth -N 10,100 -h 2,3 --growth sauer
growth -N 12 --class-size 100
growth -N 1:4 --class intervals
growth -N 50 --class tree:splits=2,features=3,classes=3 --format json
sweep {PAPER} -k 1:3 --long --method 4.6,3.4
sweep {PAPER} -k 1,4 --wide --method 4.6,vapnik
sweep {PAPER} -k 1,4 --wide --method 2.1,3.4
sweep {PAPER} --zeta 1.1,1.2 --method 1.1
sweep {PAPER} --alpha 0.1:0.3:0.1 --method 4.3
sweep {PAPER} --tune-at 0.1,0.2 --method leboeuf --format value
sweep {PAPER} --method all --best
sweep {PAPER} --family local --shell 0.4:3
sweep {PAPER} --family textbook --no-clip
sweep {PAPER} --family transductive --shadow-size 500,2000
sweep -N 500 --class-size 7,1e40 -r 0.1 --side both
sweep -N 500,600 --class stumps:4 -r 0.1 --side lower --wide
sweep -N 1e3:1e5:log3 -h 2,5 --errors 0,9 -e 0.1,0.01 --method vapnik --jobs 1
sweep -N 1e6 -h 10 -r 0.2 --level 3:5 --family relative
sweep -N 1000 --kl 1,10 -r 0.2 --family pac-bayes --wide
sweep -N 1000 --size 5,10 --errors 0 --family compression
sweep -N 1000 --only-a 10,20 --only-b 40 --family difference
plan --target 0.25 -h 10 -e 0.01 -r 0.2
plan --gap 0.05,0.1 -h 10 -r 0.2 --method 4.6,ghost-moment --format value
plan --solve h --target 0.45 -N 1000 -r 0.2 --best
plan --solve epsilon --target 0.45 -N 1000 -h 10 -r 0.2 --method 4.6,leboeuf
plan --solve r1 --gap 0.2 -N 1000 -h 10 --method ghost-moment,vapnik,4.4
plan --target 0.1,0.3 -h 3 -r 0.2 --method vapnik
plan --target 0.48 -h 10 -r 0.2 --shadow-size 777 --family transductive
plan --target 0.01 --class-size 1 --errors 0 --method occam
plan --target 0.05 --true-risk 0.02 --power 0.9
plan --solve kl --target 0.3 -N 1000 -r 0.2 --method maurer
plan --solve draws --target 0.3 -N 1000 -r 0.2 --kl 3 --method maurer
plan --solve size --target 0.1 -N 1000 --errors 0 --method langford
plan --solve bits --target 0.1 -N 1000 --errors 20 --method occam
plan --solve nats --target 0.1 -N 1000 --errors 20 --method occam
plan --solve prior-mass --target 0.1 -N 1000 --errors 20 --method occam
plan --solve entropy --target 0.3 -N 1000 -r 0.1 -k 1 --entropy worst --method 4.6
plan --solve only-a -N 1000 --only-b 50 --target 0 --method paired
plan --solve only-b -N 1000 --only-a 50 --target 0 --method paired
plan --solve disagreement -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --target 0.01 --method 5.2
methods --columns method,family,target
methods catoni-4.6
methods --bibtex
completion bash
""".splitlines()

# Each release's output of these, in each of FORMATS, is also read back as a stored file.
STORED = {
    "inductive": f"inductive {PAPER} --method ghost-moment,leboeuf,vapnik,1.1,4.3",
    "two-sided": "holdout -N 200 --errors 3 --side both",
    "transductive": "transductive -N 77 --class intervals -r 0 -k 2 --method blum-langford,3.4",
    "relative": "relative -N 1e6 -h 10 -r 0.2 --method 5.4 --level 3",
    "tuned": f"sweep {PAPER} --tune-at 0.1,0.2 --method leboeuf",
    "wide": f"sweep {PAPER} -k 1,4 --wide",
    "plan": "plan --gap 0.05,0.1 -h 10 -r 0.2 --method 4.6,ghost-moment",
    "selection": "sweep --input models.csv -N 10000 --select --method vapnik",
    "candidates": "local -N 800 --candidates candidates.csv",
    "sample": "local --data sample.csv --label y --class stumps",
    "predictions": "holdout --predictions pets.csv --label truth --models net --metric fnr",
    "difference": "difference -N 5000 --only-a 90 --only-b 140",
    "pair": "difference -N 1e5 --only-a 500 --only-b 1500 -h 10 -k 4 --disagreement 0.02",
    "pac-bayes": "pac-bayes -N 1000 --kl 10 -r 0.2 --draws 5000 --draws-epsilon 0.01",
    "compression": "compression -N 1000 --size 20 --errors 5 --stable",
    "power": "plan --target 0.05 --true-risk 0.02",
}

COMMANDS = [
    *(f"{name} {case}" for name in ("inductive", "transductive", "relative") for case in CASES),
    *(f"inductive -N 5000 -r 0.1 {given} --method 4.6" for given in COMPLEXITIES),
    *SINGLE,
]
