"""Writers propose texts for records. Internal: these names may change in any release."""
