"""The works that the methods cite."""

from __future__ import annotations

from typing import NamedTuple

_PREPRINT, _REVIEWED, _BOOK = "a preprint, not peer reviewed", "peer reviewed", "a published book"


class Work(NamedTuple):
    kind: str  # The BibTeX entry type.
    author: str
    title: str
    year: int
    place: dict[str, str]

    @property
    def review(self) -> str:
        return {"misc": _PREPRINT, "book": _BOOK, "incollection": "lecture notes in " + _BOOK}.get(
            self.kind, _REVIEWED
        )

    def bibtex(self, key: str) -> str:
        fields = {"author": self.author, "title": self.title, "year": str(self.year), **self.place}
        lines = "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items())
        return f"@{self.kind}{{{key},\n{lines}}}\n"


# fmt: off
WORKS = {
    "abumostafa2012": Work(
        "book", "Abu-Mostafa, Yaser S. and Magdon-Ismail, Malik and Lin, Hsuan-Tien",
        "Learning From Data", 2012, {"publisher": "AMLBook"}),
    "blum2003": Work(
        "inproceedings", "Blum, Avrim and Langford, John", "{PAC-MDL} bounds", 2003,
        {"booktitle": "Learning Theory and Kernel Machines (COLT)"}),
    "blumer1989": Work(
        "article",
        "Blumer, Anselm and Ehrenfeucht, Andrzej and Haussler, David and Warmuth, Manfred K.",
        "Learnability and the {V}apnik-{C}hervonenkis dimension", 1989,
        {"journal": "Journal of the ACM"}),
    "campi2023": Work(
        "article", "Campi, Marco C. and Garatti, Simone",
        "Compression, generalization and learning", 2023,
        {"journal": "Journal of Machine Learning Research"}),
    "catoni2004": Work(
        "misc", "Catoni, Olivier", "Improved {V}apnik {C}ervonenkis bounds", 2004,
        {"howpublished": "HAL preprint hal-00003056"}),
    "catoni2007": Work(
        "book", "Catoni, Olivier",
        "{PAC-B}ayesian Supervised Classification: The Thermodynamics of Statistical Learning",
        2007, {"publisher": "Institute of Mathematical Statistics"}),
    "clopper1934": Work(
        "article", "Clopper, C. J. and Pearson, E. S.",
        "The use of confidence or fiducial limits illustrated in the case of the binomial", 1934,
        {"journal": "Biometrika"}),
    "langford2005": Work(
        "article", "Langford, John", "Tutorial on practical prediction theory for classification",
        2005, {"journal": "Journal of Machine Learning Research"}),
    "leboeuf2021": Work(
        "misc", r"Leboeuf, Jean-Samuel and LeBlanc, Fr{\'e}d{\'e}ric and Marchand, Mario",
        "Improving generalization bounds for {VC} classes using the hypergeometric tail inversion",
        2021, {"howpublished": "arXiv preprint"}),
    "lugosi2002": Work(
        "incollection", r"Lugosi, G{\'a}bor", "Pattern classification and learning theory", 2002,
        {"booktitle": "Principles of Nonparametric Learning", "publisher": "Springer"}),
    "maurer2004": Work(
        "misc", "Maurer, Andreas", "A note on the {PAC B}ayesian theorem", 2004,
        {"howpublished": "arXiv preprint"}),
    "shalevshwartz2014": Work(
        "book", "Shalev-Shwartz, Shai and Ben-David, Shai",
        "Understanding Machine Learning: From Theory to Algorithms", 2014,
        {"publisher": "Cambridge University Press"}),
    "thiemann2017": Work(
        "inproceedings",
        "Thiemann, Niklas and Igel, Christian and Wintenberger, Olivier and Seldin, Yevgeny",
        "A strongly quasiconvex {PAC-B}ayesian bound", 2017,
        {"booktitle": "Algorithmic Learning Theory (ALT)"}),
    "vapnik1998": Work(
        "book", "Vapnik, Vladimir N.", "Statistical Learning Theory", 1998, {"publisher": "Wiley"}),
    "vcbound": Work(
        "misc", "{The vcbound contributors}",
        "vcbound: a calculator of {V}apnik-{C}hervonenkis generalization bounds", 2026,
        {"howpublished": "Software; its documentation has the proofs. Not peer reviewed"}),
}
# fmt: on
