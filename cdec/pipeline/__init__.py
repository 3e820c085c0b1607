"""Writing, auditing and scoring from end to end: the path that every interface takes."""
