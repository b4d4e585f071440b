import pytest

from tests.install.user import new_user


@pytest.fixture
def user():
    with new_user() as user:
        yield user
