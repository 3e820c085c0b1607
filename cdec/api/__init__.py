"""What the commands do, as Python functions: one module for each job.

`library` holds the public functions, which take Python objects, and `server` answers over HTTP.
"""
