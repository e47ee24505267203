"""The works that the methods and the documentation cite."""

from __future__ import annotations

from typing import NamedTuple

_REVIEW_BY_KIND = {
    "misc": "a preprint, not peer reviewed",
    "book": "a published book",
    "incollection": "lecture notes in a published book",
}
_JMLR = "Journal of Machine Learning Research"
_COMBINATORIAL_THEORY = "Journal of Combinatorial Theory, Series A"


class Work(NamedTuple):
    """One entry of the bibliography."""

    kind: str  # The BibTeX entry type.
    author: str
    title: str
    year: int
    place: dict[str, str]  # The other BibTeX fields, which say where the work was published.

    @property
    def review(self) -> str:
        """Whether the work was peer reviewed, in words."""
        return _REVIEW_BY_KIND.get(self.kind, "peer reviewed")

    def bibtex(self, key: str) -> str:
        fields = {"author": self.author, "title": self.title, "year": str(self.year), **self.place}
        lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items())
        return f"@{self.kind}{{{key},\n{lines}}}\n"


def _journal(name: str, volume: str, number: str, pages: str, doi: str = "") -> dict[str, str]:
    """The fields of a journal article. An empty field is left out."""
    fields = {"journal": name, "volume": volume, "number": number, "pages": pages, "doi": doi}
    return {field: text for field, text in fields.items() if text}


def _arxiv(number: str) -> dict[str, str]:
    return {"howpublished": f"arXiv preprint arXiv:{number}"}


# fmt: off
WORKS = {
    "abumostafa2012": Work(
        "book", "Abu-Mostafa, Yaser S. and Magdon-Ismail, Malik and Lin, Hsuan-Tien",
        "Learning From Data", 2012, {"publisher": "AMLBook"}),
    "bartlett2019": Work(
        "article",
        "Bartlett, Peter L. and Harvey, Nick and Liaw, Christopher and Mehrabian, Abbas",
        "Nearly-tight {VC}-dimension and pseudodimension bounds for piecewise linear neural "
        "networks", 2019, _journal(_JMLR, "20", "63", "1--17")),
    "blum2003": Work(
        "inproceedings", "Blum, Avrim and Langford, John", "{PAC-MDL} bounds", 2003,
        {"booktitle": "Learning Theory and Kernel Machines (COLT)", "pages": "344--357",
         "publisher": "Springer"}),
    "blumer1989": Work(
        "article",
        "Blumer, Anselm and Ehrenfeucht, Andrzej and Haussler, David and Warmuth, Manfred K.",
        "Learnability and the {V}apnik-{C}hervonenkis dimension", 1989,
        _journal("Journal of the ACM", "36", "4", "929--965", "10.1145/76359.76371")),
    "boucheron2000": Work(
        "article", r"Boucheron, St{\'e}phane and Lugosi, G{\'a}bor and Massart, Pascal",
        "A sharp concentration inequality with applications", 2000,
        _journal(r"Random Structures \& Algorithms", "16", "3", "277--292")),
    "campi2023": Work(
        "article", "Campi, Marco C. and Garatti, Simone",
        "Compression, generalization and learning", 2023, _journal(_JMLR, "24", "339", "1--74")),
    "catoni2004": Work(
        "misc", "Catoni, Olivier", "Improved {V}apnik {C}ervonenkis bounds", 2004,
        {"howpublished": "HAL preprint hal-00003056"}),
    "catoni2007": Work(
        "book", "Catoni, Olivier",
        "{PAC-B}ayesian Supervised Classification: The Thermodynamics of Statistical Learning",
        2007,
        {"publisher": "Institute of Mathematical Statistics",
         "series": "IMS Lecture Notes--Monograph Series", "volume": "56", "pages": "1--163",
         "doi": "10.1214/074921707000000391"}),
    "clopper1934": Work(
        "article", "Clopper, C. J. and Pearson, E. S.",
        "The use of confidence or fiducial limits illustrated in the case of the binomial", 1934,
        _journal("Biometrika", "26", "4", "404--413", "10.1093/biomet/26.4.404")),
    "cover1965": Work(
        "article", "Cover, Thomas M.",
        "Geometrical and statistical properties of systems of linear inequalities with "
        "applications in pattern recognition", 1965,
        _journal("IEEE Transactions on Electronic Computers", "EC-14", "3", "326--334",
                 "10.1109/PGEC.1965.264137")),
    "gaffke2005": Work(
        "article", "Gaffke, N.",
        "Three test statistics for a nonparametric one-sided hypothesis on the mean of a "
        "nonnegative variable", 2005,
        _journal("Mathematical Methods of Statistics", "14", "4", "451--467")),
    "hanneke2016": Work(
        "article", "Hanneke, S.", "The optimal sample complexity of {PAC} learning", 2016,
        _journal(_JMLR, "17", "38", "1--15")),
    "haussler1995": Work(
        "article", "Haussler, David",
        "Sphere packing numbers for subsets of the {B}oolean $n$-cube with bounded "
        "{V}apnik-{C}hervonenkis dimension", 1995,
        _journal(_COMBINATORIAL_THEORY, "69", "2", "217--232", "10.1016/0097-3165(95)90052-7")),
    "holm1979": Work(
        "article", "Holm, Sture", "A simple sequentially rejective multiple test procedure", 1979,
        _journal("Scandinavian Journal of Statistics", "6", "", "65--70")),
    "hoeffding1963": Work(
        "article", "Hoeffding, Wassily",
        "Probability inequalities for sums of bounded random variables", 1963,
        _journal("Journal of the American Statistical Association", "58", "301", "13--30",
                 "10.1080/01621459.1963.10500830")),
    "jogdeo1968": Work(
        "article", "Jogdeo, K. and Samuels, S. M.",
        "Monotone convergence of binomial probabilities and a generalization of {R}amanujan's "
        "equation", 1968,
        _journal("Annals of Mathematical Statistics", "39", "4", "1191--1195",
                 "10.1214/aoms/1177698243")),
    "langford2005": Work(
        "article", "Langford, John", "Tutorial on practical prediction theory for classification",
        2005, _journal(_JMLR, "6", "10", "273--306")),
    "learnedmiller2019": Work(
        "misc", "Learned-Miller, E. and Thomas, P. S.",
        "A new confidence interval for the mean of a bounded random variable", 2019,
        _arxiv("1905.06208")),
    "leboeuf2021": Work(
        "misc", r"Leboeuf, Jean-Samuel and LeBlanc, Fr{\'e}d{\'e}ric and Marchand, Mario",
        "Improving generalization bounds for {VC} classes using the hypergeometric tail inversion",
        2021, {"howpublished": "arXiv preprint"}),
    "lugosi2002": Work(
        "incollection", r"Lugosi, G{\'a}bor", "Pattern classification and learning theory", 2002,
        {"booktitle": "Principles of Nonparametric Learning", "publisher": "Springer"}),
    "maurer2004": Work(
        "misc", "Maurer, Andreas", "A note on the {PAC B}ayesian theorem", 2004,
        _arxiv("cs/0411099")),
    "mcallester1999": Work(
        "article", "McAllester, David A.", "Some {PAC-B}ayesian theorems", 1999,
        _journal("Machine Learning", "37", "3", "355--363")),
    "mcnemar1947": Work(
        "article", "McNemar, Quinn",
        "Note on the sampling error of the difference between correlated proportions or "
        "percentages", 1947, _journal("Psychometrika", "12", "2", "153--157")),
    "oneto2016": Work(
        "article", "Oneto, Luca and Anguita, Davide and Ridella, Sandro",
        "A local {V}apnik-{C}hervonenkis complexity", 2016,
        _journal("Neural Networks", "82", "", "62--75")),
    "sauer1972": Work(
        "article", "Sauer, Norbert", "On the density of families of sets", 1972,
        _journal(_COMBINATORIAL_THEORY, "13", "1", "145--147", "10.1016/0097-3165(72)90019-2")),
    "seeger2002": Work(
        "article", "Seeger, Matthias",
        "{PAC-B}ayesian generalisation error bounds for {G}aussian process classification", 2002,
        _journal(_JMLR, "3", "", "233--269")),
    "shalevshwartz2014": Work(
        "book", "Shalev-Shwartz, Shai and Ben-David, Shai",
        "Understanding Machine Learning: From Theory to Algorithms", 2014,
        {"publisher": "Cambridge University Press", "doi": "10.1017/CBO9781107298019"}),
    "thiemann2017": Work(
        "inproceedings",
        "Thiemann, Niklas and Igel, Christian and Wintenberger, Olivier and Seldin, Yevgeny",
        "A strongly quasiconvex {PAC-B}ayesian bound", 2017,
        {"booktitle": "Algorithmic Learning Theory (ALT)", "series": "PMLR", "volume": "76",
         "pages": "466--492"}),
    "tong2018": Work(
        "article", "Tong, Xin and Feng, Yang and Li, Jingyi Jessica",
        "{N}eyman-{P}earson classification algorithms and {NP} receiver operating characteristics",
        2018, _journal("Science Advances", "4", "2", "eaao1659", "10.1126/sciadv.aao1659")),
    "vapnik1998": Work(
        "book", "Vapnik, Vladimir N.", "Statistical Learning Theory", 1998, {"publisher": "Wiley"}),
    "vcbound": Work(
        "misc", "{The vcbound contributors}",
        "vcbound: a calculator of {V}apnik-{C}hervonenkis generalization bounds", 2026,
        {"howpublished": "Software; its documentation has the proofs. Not peer reviewed"}),
    "ville1939": Work(
        "book", "Ville, Jean", r"{\'E}tude critique de la notion de collectif", 1939,
        {"publisher": "Gauthier-Villars"}),
    "vlassis2026": Work(
        "misc", "Vlassis, N. and Thomas, P. S.",
        "An exact distribution-free test for means of nonnegative random variables", 2026,
        _arxiv("2607.08415")),
    "warren1968": Work(
        "article", "Warren, Hugh E.", "Lower bounds for approximation by nonlinear manifolds", 1968,
        _journal("Transactions of the American Mathematical Society", "133", "1", "167--178")),
    "waudbysmith2024": Work(
        "article", "Waudby-Smith, Ian and Ramdas, Aaditya",
        "Estimating means of bounded random variables by betting", 2024,
        _journal("Journal of the Royal Statistical Society, Series B", "86", "1", "1--27",
                 "10.1093/jrsssb/qkad009")),
    "wiens2003": Work(
        "article", "Wiens, Brian L.",
        "A fixed sequence {B}onferroni procedure for testing multiple endpoints", 2003,
        _journal("Pharmaceutical Statistics", "2", "3", "211--215", "10.1002/pst.64")),
}
# fmt: on
