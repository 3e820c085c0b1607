"""Plain torch modules and the paper's equations. Internal.

Equation numbers are those of Tian et al. 2019 (first version). Shapes use one alphabet:
B records, K samples or beams of each, S source units, T target units, R kept target units,
N decoder states, D width, V writable words, X = V + S output ids.
"""
