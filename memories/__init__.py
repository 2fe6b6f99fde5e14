"""The memories themselves: models, the access rule, actions, search and the mirror."""
