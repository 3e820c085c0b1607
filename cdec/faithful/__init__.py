"""The loop above writers and verifiers, and the repair of texts. Internal."""
