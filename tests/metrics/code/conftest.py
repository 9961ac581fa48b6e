import pytest

from tests.support.sandboxes import any_sandbox


@pytest.fixture
def sandbox(monkeypatch):
    return any_sandbox(monkeypatch)
