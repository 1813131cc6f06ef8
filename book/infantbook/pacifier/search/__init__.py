"""A search over what the first paper leaves unstated about its reinforcement learner. It is run once, and stored.

These rules were fixed before it ran:

- A candidate's *distance* from a table is the mean, over that table's six means, of the gap between ours and the
  paper's, in the paper's standard deviations. Where no infant has the sign that a mean asks for, ours counts as 0.
- The search sees Table I alone. It gives each candidate a few infants, and the signal and pass that fit it best.
- The best few and the book's defaults are rerun on a fresh seed, with more infants and no further choices. The winner
  is the one of those few that is then closest to Table I.
- The winner replaces the defaults only if, in that rerun and for each of the two tables, its distance is smaller and
  it has no fewer means within a factor of two.
"""
