"""Present results: output files, tables, plots, rating sheets and the review page."""
