"""Real models: the class of rules that contains a fitted one, and the training of new ones.

`files` opens a model, and `inspection` finds its class or refuses it. `features` turns labelled
examples into what a model takes. For `fit`, `design` settles the splits and the draw, and
`learners` trains and tests one candidate. A library is imported only when it is needed.
"""
