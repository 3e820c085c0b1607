"""The template language of wording files: Jinja, with values that know their fields."""
