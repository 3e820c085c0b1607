from tests.faithful.conftest import learned

__all__ = ["learned"]
