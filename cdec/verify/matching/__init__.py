"""Finding a record's values in a text, exactly. Nothing here knows any subject."""
