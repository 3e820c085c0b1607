"""What a training corpus shows about its texts. Model folders store it as evidence.json."""
