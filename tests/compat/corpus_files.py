"""Small files as people save them, and the command lines that read them."""

import gzip
import json

FILES: dict[str, bytes] = {}
COMMANDS: list[str] = []


def add(name, content, *commands):
    """Add a file, and commands in which `@` stands for its name."""
    assert name not in FILES, name
    FILES[name] = content.encode() if isinstance(content, str) else content
    COMMANDS.extend(command.replace("@", name) for command in commands)


SWEEP = "sweep --input @ --method vapnik"
CANDIDATES = "local -N 800 --candidates @ --method occam"
SCORES = "local -N 800 --candidates @"
PREDICTIONS = "local --predictions @ --label y --method occam"
HOLDOUT = "holdout --predictions @ --label y"
SAMPLE = "local --data @ --label y --class stumps --method ghost-moment"


# Every kind of table, in every form.


def delimited(table, separator=",", number=str, end="\n", cell=str, header=str):
    rows = [list(map(header, table[0]))]
    rows += [[number(x) if isinstance(x, float) else str(x) for x in row] for row in table[1:]]
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def objects(table):
    return [dict(zip(table[0], row, strict=True)) for row in table[1:]]


def comma(number):
    return str(number).replace(".", ",")


def with_index(table, title):
    return [[title, *table[0]], *([i, *row] for i, row in enumerate(table[1:]))]


TABLES = {
    "cases": ([SWEEP], [["N", "h", "r1", "team"], [900, 3, 0.25, "Zoë"], [4000, 7, 0.05, "Al"]]),
    "runs": ([CANDIDATES], [["name", "r1"], ["deep", 0.15], ["café", 0.05], ["wide", 0.25]]),
    "guesses": (
        [PREDICTIONS],
        [["m", "y"], *[["sí", "sí"], ["no", "no"], ["no", "no"], ["sí", "no"]] * 3],
    ),
    "points": (
        [SAMPLE],
        [
            ["u", "v", "y"],
            *([i % 5 / 4, i % 3 + 0.5, "sí" if i % 5 > 1 else "no"] for i in range(9)),
        ],
    ),
}

FORMS = {
    "plain.csv": delimited,
    "semicolons.csv": lambda t: delimited(t, ";", comma, "\r\n"),
    "tabs.tsv": lambda t: delimited(t, "\t"),
    "tabs-named-csv.csv": lambda t: delimited(t, "\t", comma),
    "spaces.txt": lambda t: delimited(t, "  "),
    "quoted.csv": lambda t: delimited(t, number=comma, cell='"{}"'.format),
    "quoted.tsv": lambda t: delimited(t, "\t", cell='"{}"'.format),
    "padded.csv": lambda t: delimited(t, " , ", header=str.upper),
    "percentages.csv": lambda t: delimited(t, number=lambda x: f"{100 * x:g}%"),
    "exponents.csv": lambda t: delimited(t, number="{:.6E}".format),
    "bom.csv": lambda t: delimited(t).encode("utf-8-sig"),
    "utf-16.txt": lambda t: delimited(t, "\t", end="\r\n").encode("utf-16"),
    "utf-16-no-bom.csv": lambda t: delimited(t).encode("utf-16-le"),
    "windows.csv": lambda t: delimited(t, end="\r\n").encode("cp1252"),
    "old-mac.csv": lambda t: delimited(t, end="\r"),
    "doubled-returns.csv": lambda t: delimited(t, end="\r\r\n"),
    "no-last-newline.csv": lambda t: delimited(t).rstrip(),
    "title.csv": lambda t: "Results of May\n\n" + delimited(t),
    "comment.csv": lambda t: "# seed 7, run 2\n" + delimited(t),
    "sep-line.csv": lambda t: "sep=;\n" + delimited(t, ";"),
    "empty-rows.csv": lambda t: delimited(t, end="\n\n") + ",,\n",
    "all-end-in-comma.csv": lambda t: delimited(t, end=",\n"),
    "rows-end-in-comma.csv": lambda t: delimited(t, end=",\n").replace(",\n", "\n", 1),
    "rows-end-in-tab.tsv": lambda t: delimited(t, "\t", end="\t\n").replace("\t\n", "\n", 1),
    "header-ends-in-comma.csv": lambda t: delimited(t).replace("\n", ",\n", 1),
    "array.json": lambda t: json.dumps(objects(t), indent=2),
    "lines.jsonl": lambda t: "".join(json.dumps(row) + "\n" for row in objects(t)),
    "zipped.csv.gz": lambda t: gzip.compress(delimited(t).encode()),
}

for kind, (commands, table) in TABLES.items():
    for form, save in FORMS.items():
        add(f"{kind}-{form}", save(table), *commands)
for kind in ("cases", "runs"):
    commands, table = TABLES[kind]
    add(f"{kind}-pandas-index.csv", delimited(with_index(table, "")), *commands)
    add(f"{kind}-pandas-twice.csv", delimited(with_index(table, "Unnamed: 0")), *commands)


# A user's own column, with a name to which some release gives, or may give, a meaning.

OWN_COLUMNS = dict(
    pair.split("=")
    for pair in """
    model=net loss=0.31 threshold=0.5 accuracy=0.9 verdict=keep observed=0.12 at_least=0.8
    at_most=0.3 score=0.77 claim=yes rows=50 kl=2.5 size=3 bits=8 nats=2 prior_mass=0.5
    entropy=0.69 mean_entropy=0.6 stable=true lambda=0.1 draws=100 draws_epsilon=0.001 power=0.8
    true_risk=0.1 only_a=4 only_b=6 disagreement=0.1 difference=0.02 model_a=net model_b=tree
    group=north metric=auc origin=lab rule=first competitors=4 selected=1 goal=0.3
    r1_bound=0.4 side=left family=trees fold=1 folds=5 fold_size=100 repeat=2 count=7 cluster=3
    weight=2 id=a17 label=spam value=0.4 range=wide mean=0.2 precision=0.9 recall=0.8 f1=0.85
    auc=0.93 losses=12 sample=B seed=42 epoch=9 date=2024-05-01 notes=rerun
    """.split()  # noqa: SIM905
)
STORED_HEADER = "N,h,capacity,epsilon,r1,method,target,k,m,alpha,bound,vapnik,gain,status,choice"
STORED_ROW = (
    "1000,10,exp,0.01,0.2,catoni-4.6,risk,18,18000,,0.4212465489,0.6103638749,0.4608527639,ok,"
    "a-priori"
)

for name, cell in OWN_COLUMNS.items():
    add(f"cases-own-{name}.csv", f"N,h,r1,{name}\n900,3,0.25,{cell}\n", SWEEP)
    add(f"runs-own-{name}.csv", f"name,errors,{name}\na,40,{cell}\nb,24,{cell}\n", CANDIDATES)
    add(
        f"stored-own-{name}.csv",
        f"{STORED_HEADER},{name}\n{STORED_ROW},{cell}\n",
        "sweep --input @",
        "verify @",
    )
for name in ("model", "loss", "threshold", "accuracy", "score", "size", "class", "fold", "count"):
    add(f"guesses-named-{name}.csv", f"y,{name}\n" + "1,1\n0,0\n0,1\n" * 4, PREDICTIONS, HOLDOUT)
    add(f"points-named-{name}.csv", f"{name},y\n" + "2,a\n5,b\n3,a\n8,a\n" * 2, SAMPLE)
for name in ("size", "bits", "kl", "model", "loss"):
    add(
        f"finite-own-{name}.csv",
        f"N,class_size,errors,{name}\n900,20,9,{OWN_COLUMNS[name]}\n",
        "sweep --input @ --method occam",
    )


# Cases for `sweep --input`.

add(
    "models.csv",
    "model,h,errors\nstump,9,1400\nlinear,30,700\nforest,900,120\n",
    "sweep --input @ -N 10000 --select",
    "sweep --input @ -N 1e4,1e5 --growth sauer --method 4.6,vapnik",
    "sweep --input @ -N 10000 --wide",
    "sweep --input @ -N 10000 --wide --method 4.6,vapnik",
    "sweep --input @ -N 10000 --best --method 4.6,vapnik",
    "sweep --input @ -N 10000 --method ghost-moment --side both --format json",
    "local -N 10000 --candidates @",
    "local -N 10000 --candidates @ --growth sauer --method union",
)
add("long-names.csv", "Samples,VC dim,delta,R1\n900,3,0.01,0.25\n", SWEEP)
add("grouped-digits.csv", 'N,h,r1\n"12,000",3,0.25\n1 200 000,3,1/8\n1e4,3.0,0\n', SWEEP)
add("german-digits.csv", "N;h;r1\n12.000;3;0\n", f"{SWEEP} --decimal comma")
add("short-rows.csv", "N,h,r1,note\n900,3,0.25\n800,3,0.25,x\n", SWEEP)
add("repeated-own-column.csv", "N,h,r1,note,note\n900,3,0.25,a,b\n", SWEEP)
add("awkward-text.csv", 'N,h,r1,note\n900,3,0.25,"a, ""b""\nc"\n900,3,0,=1+1\n9,1,0,NA\n', SWEEP)
add("tab-in-a-cell.csv", 'N,h,r1,note\n900,3,0.25,"a\tb"\n', f"{SWEEP} --format tsv")
add("inch-marks.tsv", 'N\th\tr1\tscreen\n900\t3\t0.25\t5" wide\n800\t3\t0\t7" wide\n', SWEEP)
add("nested.jsonl", '{"N":900,"h":3,"r1":0.25,"tags":["a",1],"ok":true,"x":null}\n', SWEEP)
add("one-object.json", '{"N": 900, "h": 3, "r1": 0.25}', SWEEP)
add("ragged.jsonl", '{"N":900,"h":3,"r1":0.25}\n{"r1":0,"N":800,"h":2}\n', SWEEP)
add("blanks-to-fill.csv", "N,h,r1,epsilon\n900,,0.25,\n800,2,0,0.1\n", f"{SWEEP} -h 5 -e 0.01")
add("rate-and-count.csv", "N,h,r1,errors\n900,3,0.1,90\n900,3,0.033,30\n", SWEEP)
add("bad-row.csv", "N,h,r1\n900,3,0.25\nmany,3,0\n800,3,0\n", f"{SWEEP} --keep-going")
add("case-called-total.csv", "name,N,h,r1\nleft,400,3,0.25\nTotal,900,3,0.25\n", SWEEP)
add(
    "mixed-kinds.csv",
    "method,N,h,class_size,class,errors,k\nvapnik,900,3,,,9,\noccam,900,,20,,9,\n"
    "4.6,900,,,stumps:4,9,2\n",
    "sweep --input @",
)
add("kl-cases.csv", "N,kl,r1\n900,4,0.25\n", "sweep --input @ --method maurer")
add("size-cases.csv", "N,size,errors\n900,4,2\n", "sweep --input @ --method langford")
add("pair-cases.csv", "N,only_a,only_b\n900,4,20\n", "sweep --input @ --family difference")
add("curve.csv", "N,ours\n900,0.45\n", f"{SWEEP} -h 3 -r 0.25 --curve ours")


# Candidates and their scores.

add(
    "candidates.csv",
    "name,errors\na,40\nb,24\nc,300\nd,310\n",
    SCORES,
    f"{SCORES} --best",
    f"{CANDIDATES} -e 0.01 --fail-above 0.01",
)
CANDIDATE_TABLES = {
    "no-names": "errors\n40\n24\n",
    "one": "name,errors\na,24\n",
    "tie": "name,errors\na,24\nb,24\n",
    "model-classes": "name,errors,class\na,40,LogisticRegression\nb,24,RandomForest\n",
    "svr-epsilon": "name,errors,epsilon\na,40,0.3\nb,24,0.5\n",
    "adam-epsilon": "name,errors,epsilon\na,40,1e-8\nb,24,1e-8\n",
    "huber-delta": "name,errors,delta\na,40,1.35\nb,24,2\n",
    "ridge-alpha": "name,errors,alpha,k,m\na,40,10,3,1\nb,24,0.1,5,2\n",
    "growth-rate": "name,errors,growth\na,40,12\nb,24,32\n",
    "capacity-word": "name,errors,capacity\na,40,small\nb,24,large\n",
    "method-column": "method,errors\nsvm,40\nknn,24\n",
    "with-N": "name,errors,N\na,40,800\nb,24,800\n",
    "rate-and-count": "name,errors,r1\na,40,0.05\nb,24,0.03\n",
    "count-and-rounded-rate": "name,errors,r1\na,41,0.05\nb,25,0.03\n",
    "count-and-splits": (
        "name,errors,split0_test_score,split1_test_score\na,40,0.96,0.94\nb,24,0.97,0.97\n"
    ),
    "count-and-mean-score": "name,errors,mean_test_score\na,40,0.95\nb,24,0.97\n",
    "count-and-resources": "name,errors,n_resources,iter\na,40,100,0\nb,24,300,1\n",
    "numbers-for-names": "name,errors\n1,40\n2,24\n",
    "missing-words-for-names": "name,errors\nNA,40\nNone,24\n",
    "blank-name": "name,errors\n,24\nb,40\n",
    "names-like-summaries": "name,errors\nmean-teacher,24\nmax_depth_3,40\ntotal-variation,50\n",
    "decimal-counts": "name,errors\na,40.0\nb,24.0\n",
    "rows-end-in-two-commas": "name,errors\na,40,,\nb,24,,\n",
    "rows-end-in-semicolon": "name;r1\na;0,05;\nb;0,03;\n",
}
for name, text in CANDIDATE_TABLES.items():
    add(f"runs-{name}.csv", text, CANDIDATES)

SCORE_TABLES = {
    "leaderboard": ("model,top1\nnet,90.125\nold,88.500\n", "--accuracy top1 --percent"),
    "percent-signs": ("team;score\nnet;90,125 %\nold;88,5 %\n", "--accuracy score --name team"),
    "error-rates": ("run_id,metrics.error\n1a,0.09875\n2b,0.115\n", "--error-rate metrics.error"),
    "optuna": (
        "number,value,state\n0,0.90125,COMPLETE\n1,,FAIL\n2,0.885,COMPLETE\n",
        "--accuracy value --skip-incomplete",
    ),
    "keras": ("epoch,loss,val_acc\n0,0.6,0.885\n1,0.3,0.9012500047683716\n", "--accuracy val_acc"),
    "hidden-column": (
        "Name,epsilon,acc\na,1e-8,0.9\nb,1e-8,0.8\n",
        "--accuracy acc --ignore epsilon",
    ),
    "a-perfect-score": ("name,err\na,0\nb,0.05\nc,0.1\n", "--error-rate err"),
    "grid-search": (
        ",params,split0_test_score,split1_test_score,mean_test_score,std_test_score\n"
        "0,{'C': 1},0.8,0.85,0.825,0.025\n1,{'C': 9},0.9,0.88,0.89,0.01\n",
        "--accuracy mean_test_score",
    ),
    "rounded-grid-search": (
        "params,split0_test_score,split1_test_score,mean_test_score\n"
        "a,0.80,0.85,0.82\nb,0.90,0.87,0.89\n",
        "--accuracy mean_test_score",
    ),
    "two-metrics": (
        "params,split0_test_acc,split1_test_acc,mean_test_acc,split0_test_f1,split1_test_f1,"
        "mean_test_f1\na,0.8,0.85,0.825,0.5,0.5,0.5\nb,0.9,0.88,0.89,0.4,0.4,0.4\n",
        "--accuracy mean_test_acc",
    ),
}
for name, (text, options) in SCORE_TABLES.items():
    add(f"scores-{name}.csv", text, f"{SCORES} {options}")


# Labels and predictions.

PREDICTION_TABLES = {
    "three-classes": ("oak,oak\nelm,elm\nash,oak\nash,ash\nelm,elm\n", ""),
    "three-with-positive": ("oak,oak\nelm,ash\nash,oak\nash,ash\nelm,elm\n", "--positive oak"),
    "two-in-mixed-case": ("Yes,yes\nyes,YES\nno,No\nno,yes\n", ""),
    "positive-in-capitals": ("yes,yes\nno,no\nno,yes\n", "--positive YES"),
    "signs": ("+1,1\n-1,-1\n-1,1\n+1,1\n", ""),
    "floats": ("1,1.0\n0,0.0\n0,1.0\n1,1.0\n", ""),
    "floats-with-positive": ("1.0,1\n0.0,0\n2.0,1\n2.0,0\n", "--positive 1"),
    "numpy": ("1.000e+00,1\n0.000e+00,0\n0.000e+00,1\n", ""),
    "booleans": ("True,TRUE\nFalse,FALSE\nFalse,TRUE\n", ""),
    "plus-and-minus": ("+,+\n-,-\n-,+\n+,+\n", ""),
    "minus-first": ("-,-\n+,+\n-,+\n+,+\n", ""),
    "none-is-a-class": ("mild,mild\nnone,none\nnone,mild\nmild,mild\n", ""),
    "capital-none-is-a-class": ("Mild,Mild\nNone,None\nNone,Mild\nMild,Mild\n", ""),
    "labels-like-summaries": ("mean,mean\nkind,kind\nkind,mean\nmean,mean\n", ""),
    "only-one-label": ("ok,ok\nok,ok\nok,bad\n", "--positive ok"),
    "constant-model": ("1,0\n0,0\n0,0\n0,0\n", ""),
    "always-wrong": ("1,0\n0,1\n0,1\n", ""),
    "rare-label-first": ("fraud,fraud\n0,0\n0,0\n0,fraud\n", ""),
    "never-true-class": ("oak,oak\nelm,fir\nash,ash\nelm,elm\n", ""),
    "accents": ("b\u00e9nin,be\u0301nin\nmalin,malin\nmalin,b\u00e9nin\n", ""),
    "blanks": ("1,1\n0,\n0,1\nNA,0\n0,0\n?,1\n", "--skip-incomplete"),
    "scores": ("1,0.9\n0,0.5\n0,0.2\n1,0.4\n", "--threshold 0.5"),
    "logits": ("b,2.5\na,-1\na,0.3\nb,0\n", "--threshold 0 --positive b"),
}
for name, (rows, options) in PREDICTION_TABLES.items():
    add(f"labels-{name}.csv", f"y,m\n{rows}", f"{PREDICTIONS} {options}", f"{HOLDOUT} {options}")
AGAINST_THE_REST = {
    "other": "oak,oak\nelm,other\nash,oak\nash,other\nelm,other\n",
    "not-positive": "oak,oak\nelm,not oak\nelm,oak\nelm,not oak\n",
    "mixed-case": "Oak,oak\noak,OAK\nelm,elm\nash,Elm\nelm,oak\n",
}
for name, rows in AGAINST_THE_REST.items():
    add(f"rest-{name}.csv", f"y,m\n{rows}", f"{PREDICTIONS} --positive oak")
COMMANDS.append("entropy --predictions rest-other.csv --label y --positive oak --no-rademacher")

add(
    "pets.csv",
    "id,truth,net,tree,site\n"
    + "".join(
        f"p{i},{('cat', 'dog')[i % 2]},{('cat', 'dog')[i % 2 or i % 10 == 0]},"
        f"{('cat', 'dog')[i % 3 > 0]},{('EU', 'NA')[i % 7 < 3]}\n"
        for i in range(60)
    ),
    "holdout --predictions @ --label truth --ignore id,site",
    "holdout --predictions @ --label truth --models net --by site --side both",
    "holdout --predictions @ --label truth --models net --metric error,fnr,fpr,fdr --positive dog",
    "holdout --predictions @ --label truth --features net --class-size 4 --fail-above 0.1",
    "holdout --predictions @ --label truth --models net --format report",
    "difference --predictions @ --label truth --models net,tree",
    "difference --predictions @ --label truth --models net,tree --side upper --format json",
    "local --predictions @ --label truth --features net,tree",
    "local --predictions @ --label truth --ignore id,site --test @",
    "entropy --predictions @ --label truth --features net,tree --radius 0.2,1 --draws 20 --seed 3",
)
add("no-header.csv", "1,1\n0,0\n0,1\n", "holdout --predictions @ --label 1 --no-header-row")
add("polish.csv", "y,m\nżółw,żółw\nłoś,żółw\n".encode("cp1250"), f"{HOLDOUT} --encoding cp1250")
add("numbered-models.csv", "y,1,2\n1,1,0\n0,0,0\n0,1,0\n", PREDICTIONS)
add("numbered-like-labels.csv", "y,0,1\n1,1,0\n0,0,0\n0,1,0\n", PREDICTIONS)
add(
    "booleans.json", '[{"y":true,"m":true},{"y":false,"m":true},{"y":false,"m":false}]', PREDICTIONS
)


# Samples of features.

add(
    "sample.csv",
    "u,v,y\n"
    + "".join(
        f"{i * 7 % 40 / 8},{i * 3 % 11},{int(i * 7 % 40 > 17 or i == 2)}\n" for i in range(40)
    ),
    "local --data @ --label y --class stumps --test @",
    "local --data @ --label y --class intervals --features u --method vapnik,local-gibbs",
    "local --data @ --label y --class thresholds --ignore v --positive 0",
    "entropy --data @ --label y --class stumps --draws 20",
    "entropy --data @ --label y --class thresholds --features u --no-rademacher --radius 0,1",
)
SAMPLE_TABLES = {
    "three-labels": ("x,y\n1,oak\n2,elm\n3,ash\n1.5,oak\n", "--positive oak"),
    "mixed-case": ("x,y\n1,Oak\n2,elm\n3,ash\n1.5,oak\n", "--positive oak"),
    "words": ("sex,y\nm,1\nf,0\nm,1\nf,1\n", ""),
    "wavelengths": ("400,410,y\n1,5,a\n2,4,b\n3,4,b\n", ""),
    "years": ("2019,2020,y\n1,5,0\n2,4,1\n3,4,1\n", ""),
    "gaps": ("x,y\n1,a\n,b\n2,\nNaN,a\n3,b\n4,b\n", "--skip-incomplete"),
    "negative": ("x,y\n-1.5,a\n-.5,a\n+2,b\n1e1,b\n", ""),
    "identifiers": ("id,x,y\n7,1,a\n9,2,b\n4,3,b\n", "--ignore id"),
    "index": (",x,y\n0,1,a\n1,2,b\n2,3,b\n", "--features x"),
    "rare-label-first": ("x,y\n1,sick\n2,0\n3,0\n4,0\n", ""),
}
for name, (text, options) in SAMPLE_TABLES.items():
    add(f"points-{name}.csv", text, f"{SAMPLE} {options}")
add(
    "points-numbered-by-pandas.csv",
    "0,1,2\n1.5,2,a\n2.5,1,b\n3.5,1,b\n",
    "local --data @ --label 2 --class stumps --method ghost-moment",
)
add(
    "points.arff",
    "% Weka\n@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n1,a\n2,a\n3,b\n",
    SAMPLE,
)
