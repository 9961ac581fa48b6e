import pytest

from tests.support.batch_server import BatchServer


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setattr("gonogo.providers.batch.dispatch.FIRST_WAIT_S", 0.002)
    monkeypatch.setattr("gonogo.providers.batch.dispatch.LONGEST_WAIT_S", 0.005)
    with BatchServer() as running:
        yield running
