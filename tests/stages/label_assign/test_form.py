from untemplate.model.image_template import ImageTemplate
from untemplate.model.induction import Candidate, Draft, Induction
from untemplate.model.page import Page
from untemplate.model.wrapper import Source
from untemplate.registry import configure


def test_the_column_that_echoes_an_elements_queries_takes_its_label():
    results = [
        ({"Search by author": "austen"}, "Emma", "Jane Austen", "A comedy of manners by Jane Austen"),
        ({"Search by author": "austen"}, "Persuasion", "Jane Austen", "The last novel that Austen finished"),
        ({"Title": "red"}, "The Red Pony", "John Steinbeck", "A boy and his horse"),
        ({"Publisher": "penguin"}, "Kim", "Rudyard Kipling", "A spy story"),
        ({"Keywords": "spy"}, "Kim", "Rudyard Kipling", "A spy story"),
    ]
    pages = [Page("http://shop.example/", b"", meta={"_query": query}) for query, *_ in results]
    template = ImageTemplate()
    drafts = [Draft(template, Source(str(at)), [row[at] for row in results]) for at in (3, 1, 2)]
    candidate = Candidate("any", template, drafts, list(range(len(pages))))
    proposals = configure("label_assign", "form").call("label_assign", candidate=candidate, task=Induction(pages, []))
    assert {proposal.name: proposal.draft.values[0] for proposal in proposals} == {
        "author": "Jane Austen",
        "Title": "Emma",
    }
