from urllib.parse import quote

from tests.docs.test_examples import follow
from tests.warehouses.postgres import PASSWORD


def test_the_tutorial_goes_as_far_as_postgresql(postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres.url.replace("${PG_PASSWORD}", quote(PASSWORD, safe="")))
    follow("docs/tutorial.md", tmp_path, monkeypatch)
    assert postgres.column("SELECT count(*) FROM books.records") == [36]
