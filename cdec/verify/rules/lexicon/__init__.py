"""Word lists for the rules. They were fitted to WikiBio, E2E, WebNLG and product texts."""
