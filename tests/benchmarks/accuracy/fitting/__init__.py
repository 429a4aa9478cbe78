"""One module for each group of models that fit.py fits. A module has:

SETS              the corpus's sets that it learns from
examples(folder)  all that is costly about one site; any value that pickles, or None to pass the site over
fit(examples)     the models, by the names of their files, from a list of those values
score(folder, examples)  the site's figures, or None; `learning.fitted.model` gives models that never saw its publisher
"""
