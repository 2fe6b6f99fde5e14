"""The pages about people: signing in, accounts, tokens, invitations and projects."""
