"""Working out a text's claims from its record: counts, sums, comparisons and the like."""
