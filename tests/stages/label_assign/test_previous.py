import untemplate
from tests.engine.designs import OLD, books


def test_a_spec_that_names_it_gets_the_same_columns():
    pages = [OLD.listing(books(1))]
    named = untemplate.learn(pages, label_assign=["previous", "markup", "format"])
    assert named.columns == untemplate.learn(pages, label_assign=["markup", "format"]).columns
