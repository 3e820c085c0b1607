"""The loop above writers and verifiers, and the repair of training texts. Internal."""
