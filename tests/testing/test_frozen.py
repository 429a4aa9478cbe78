import runpy
import shutil

import pytest

from tests.cli.driver import call, said, tea_site
from untemplate.testing import check_frozen

FIELDS = "fields:\n  tea: {examples: [Assam, Keemun], required: true}\n  price: {css: .price, min: 1}\n"


@pytest.mark.parametrize("keys", ["", FIELDS])
def test_a_frozen_site_stands_alone_and_notices_a_changed_value(tmp_path, keys):
    home, folder = tmp_path / "home", tmp_path / "frozen"
    call("run", spec := tea_site(home, keys), "--home", home)
    assert "Froze 2 pages" in said("freeze", spec, folder, "--home", home, "--pages", 2)
    shutil.rmtree(home)
    runpy.run_path(folder / "test_frozen_teas.py")["test_the_frozen_pages_give_the_same_rows"]()
    expected = folder / "expected.json"
    expected.write_text(expected.read_text().replace("5.3200", "5.3300"))
    with pytest.raises(
        AssertionError, match=r'(?s)page1.html is read differently.*- +"price": "5.33.*\+ +"price": "5.32'
    ):
        check_frozen(folder)


def test_frozen_pages_can_try_the_wrapper_in_force(tmp_path):
    call("run", spec := tea_site(tmp_path), "--home", tmp_path)
    assert "holds other files" in said("freeze", spec, tmp_path / "pages", "--home", tmp_path, code=2)
    call("freeze", "teas", tmp_path / "frozen", "--home", tmp_path)
    check_frozen(tmp_path / "frozen", home=tmp_path)
    call("run", tea_site(tmp_path, "drop: [price]"), "--home", tmp_path)
    with pytest.raises(AssertionError, match="price"):
        check_frozen(tmp_path / "frozen", home=tmp_path)
