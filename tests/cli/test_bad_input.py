"""Bad input gets exit status 2, no output, and a line with the option, the value and the rule."""

import pytest
from conftest import PAPER_OPTIONS, vcbound


@pytest.mark.parametrize("option", ["-N", "-h", "-k", "--shadow-size", "--class-size"])
@pytest.mark.parametrize("value", ["-5", "nan", "inf", "2.5", "ten", "", "1e-1"])
def test_counts(option, value):
    base = "-N 1000 -r 0.2" if option == "--class-size" else PAPER_OPTIONS
    assert vcbound(f"inductive {base} {option}", value).is_refusal(option, repr(value), "whole")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-N 0", ["-N", "'0'", "from 1"]),
        ("-N 1.1e12", ["-N", "1e12"]),
        ("-N 1e999", ["-N", "1e12"]),
        ("-N 1,000", ["-N", "sweep"]),
        ("-k 0", ["-k", "'0'"]),
        ("-k 1000001", ["-k", "1e6"]),
        ("--shadow-size 1e10", ["--shadow-size", "1e6 times N"]),
        ("-r 1.2", ["-r", "'1.2'", "0 to 1"]),
        ("-r 1.00000000000000000001", ["-r", "0 to 1"]),
        ("-r -1e-400", ["-r", "0 to 1"]),
        ("-r 1/0", ["-r", "'1/0'"]),
        ("-e 0", ["-e", "'0'", "above 0"]),
        ("-e 1", ["-e", "'1'", "below 1"]),
        ("-e 1e-301", ["-e", "1e-300"]),
        ("--alpha 0", ["--alpha", "above 0"]),
        ("-h 0 --alpha 101", ["--alpha 101", "e^d, here 100"]),
        ("--zeta 1 --method 1.1", ["--zeta", "above 1"]),
        ("--errors 5", ["--errors", "conflicts with -r"]),
        ("-k 2 --shadow-size 2000", ["--shadow-size", "conflicts with -k"]),
        ("--class-size 5", ["--class-size", "conflicts with -h"]),
        ("--class stump:3", ["--class", "'stump:3'", "stumps:P"]),
        ("--method gost-moment", ["--method", "did you mean 'ghost-moment'"]),
        ("--method 4.8", ["--method", "'4.8'", "did you mean 'catoni-4."]),
        ("--method 4.7 -k 4", ["-k", "4", "only for k = 1"]),
        ("--method 4.6 --shadow-size 1500", ["1500", "multiple of N"]),
        ("--method 4.6 --alpha 0.1", ["--alpha", "not a parameter of catoni-4.6"]),
        ("--method 2.1", ["catoni-2.1", "transductive"]),
        ("--method occam", ["occam", "--class-size"]),
        ("--method local-gibbs", ["local-gibbs", "vcbound local"]),
        ("--method vapnik --side both", ["--side", "no lower bound"]),
        ("--method leboeuf -N 2e9", ["-N", "1,000,000,000"]),
        ("--method devroye -N 2", ["-N", "at least 3"]),
        ("--digits 0", ["--digits", "1 to 15"]),
        ("--columns bund", ["--columns", "did you mean 'bound'"]),
        ("--format xml", ["--format", "xml"]),
        ("-o out.xlsx", ["-o", "--format"]),
        ("-h", ["--help"]),
        ("--bogus", ["--bogus"]),
    ],
)
def test_one_case(arguments, words):
    assert vcbound(f"inductive {PAPER_OPTIONS} {arguments}").is_refusal(*words)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("inductive -h 1 -r 0", ["-N", "missing"]),
        ("inductive -N 9 -r 0", ["-h", "--class-size"]),
        ("inductive -N 9 -h 1", ["-r", "--errors"]),
        ("inductive -N 9 -h 1 --errors 10", ["--errors 10", "exceed"]),
        ("inductive -N 9 --class-size 3 --growth sauer -r 0", ["--growth", "-h"]),
        ("transductive -N 1e10 -h 1 -r 0 --shadow-size 7", ["-N"]),
        ("relative -N 20 -h 1 -r 0 --level 3", ["--level 3", "ln N"]),
        ("holdout -h", ["--help"]),
        ("inductiv", ["did you mean 'inductive'"]),
        ("methods catoni", ["unknown method"]),
        ("sweep -N 10:1:1 -h 1 -r 0", ["-N", "'10:1:1'", "empty"]),
        ("sweep -N 10 -h 1 -r 0:1:0", ["-r", "step above 0"]),
        ("sweep -N 1:9:0.5 -h 1 -r 0", ["-N", "whole step"]),
        ("sweep -N 10 -h 1 -r 0:1:log5", ["-r", "start above 0"]),
        ("sweep -N 10, -h 1 -r 0", ["-N", "''"]),
        ("sweep -N 1:1e12:1 -h 1 -r 0", ["-N", "1e8"]),
        ("sweep -N 10 -h 1 -r 0:1:1e-300", ["-r", "1e8"]),
        ("sweep -N 1:1e5:1 -h 1:1e4:1 -r 0", ["100,000,000"]),
        ("sweep -N 1e4,10 -h 1:1000:1 --errors 20", ["--errors 20", "exceed"]),
        ("sweep -N 100:200:1 -h 1 -r 0 --shadow-size 200 --method 4.6", ["multiple of N"]),
        ("sweep -N 10 -h 1 -r 0 --wide --best", ["--best", "--wide"]),
        ("sweep -N 10 -h 1 -r 0 --select", ["--select", "--input"]),
        ("sweep -N 10 -h 1 -r 0 --shell 0.1:1 --method vapnik", ["--shell", "local-vc"]),
        ("sweep --input /no/such/file", ["/no/such/file", "cannot be read"]),
        ("plan --target 0.3 -N 5 -h 1 -r 0", ["-N", "solving for N"]),
        ("plan -h 1 -r 0", ["--target", "--gap"]),
        ("plan --target 0.3 --gap 0.1 -h 1 -r 0", ["--target", "--gap"]),
        ("local -N 10 -h 1 -r 0 --shell 3", ["--shell", "RHO:H"]),
        ("local -N 10 -h 1 -r 0 --base chernoff", ["--base", "inductive"]),
        ("local --candidates x.csv", ["-N", "missing"]),
        ("local --data x.csv --label y", ["--class", "stumps"]),
        ("local --data x.csv --predictions y.csv", ["--data", "--predictions"]),
        ("local --data x.csv -h 3", ["-h", "file"]),
        ("entropy --data x.csv --class stumps", ["--label", "missing"]),
    ],
)
def test_other_commands(line, words):
    assert vcbound(line).is_refusal(*words)
