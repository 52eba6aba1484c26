"""The wrong elements behind a finding, kept so that expectations and `diff` can look at each of them."""
