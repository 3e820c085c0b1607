"""Present results: output files, tables, plots and coloured text."""
