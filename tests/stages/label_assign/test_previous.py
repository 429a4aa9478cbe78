from dataclasses import replace

from tests.engine.designs import NEW, OLD, Learned, as_page, books
from untemplate.engine.induction import propose, task_for
from untemplate.learning.column_names import name_drafts
from untemplate.stages.defaults import FOR_REPAIR, plugins


def test_a_draft_that_continues_a_column_gets_its_name():
    shop = Learned(OLD.listing(books(1)), rename={"price": "list_price"})
    task = replace(task_for(shop.spec, [as_page(NEW.listing(books(3)))]), previous=shop.wrapper.table())
    candidate = propose(shop.spec, task, FOR_REPAIR)[0]
    names = name_drafts(plugins(shop.spec, "label_assign"), candidate, task)
    assert {names[draft].name: draft.texts[0] for draft in candidate.drafts}["list_price"] == books(3)[0]["price"]
