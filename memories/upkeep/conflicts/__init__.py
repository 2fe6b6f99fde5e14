"""Finding two memories that disagree, by rules and without a model.

"The staging database runs on node-07" is a claim: it gives the value `node-07` to the subject "staging
database". A note that gives that subject another host disagrees with it, and so does one that denies it.

`claims` cuts a note into clauses, `reading` finds each one's subject and `values`, and `comparing` judges two
notes. Only `finding`, which picks the pairs to compare and stores the result, uses Django.
"""
