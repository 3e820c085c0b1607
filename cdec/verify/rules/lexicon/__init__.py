"""What the audit knows before it has seen any data: general English, and some German."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
