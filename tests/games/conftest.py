import sys

import pytest


@pytest.fixture
def pyspiel():
    if sys.version_info >= (3, 15):
        return pytest.importorskip("pyspiel", reason="OpenSpiel has no wheels for this Python")
    import pyspiel

    return pyspiel
