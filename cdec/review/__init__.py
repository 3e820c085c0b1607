"""What people do with texts: the review page, its export, blind ratings and the error bound."""
