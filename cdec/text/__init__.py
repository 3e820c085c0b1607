"""Words to ids and back. Internal: nothing here is covered by the compatibility promise."""
