import pytest

from modelsvc.methods import SegmenterSettings, TaggerSettings
from tests.modelsvc.made_up import STUDY, conversations


@pytest.fixture(scope="session")
def trained():
    """The default methods after three short sessions."""
    from modelsvc.training import train

    return train(conversations(3), STUDY, SegmenterSettings(), TaggerSettings())
