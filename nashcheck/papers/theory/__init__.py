"""The shipped papers in the language of proofs: notation, facts about it, and the statements.

Each symbol means a computation of the reference, and each `definition` is run with those meanings.
Steps, states, players and joint actions count from 1, as in the papers.
"""
