import pytest

from untemplate.model.errors import RunError
from untemplate.stages.fetch.browser import find_chromium

try:
    find_chromium()
    missing = ""
except RunError as error:
    missing = str(error)

needs_chromium = pytest.mark.skipif(bool(missing), reason=missing)
