"""A small shop whose pages have what a report must show: nulls, lists, a long text, and values that go wrong."""

from html import escape

from tests.cli.driver import TEAS, call, save

BANNER = (
    "<div class=consent><h2>Your privacy</h2>"
    + "<p>We and our partners store what you allow us to.</p>" * 40
    + "</div>"
)
MENU = "<nav>" + "".join(f"<a href='/c/{at}'>Shelf {at}</a> <button>Open</button>" for at in range(20)) + "</nav>"
STORY = "Picked in the cool of the morning, withered for a day, and rolled by hand. " * 4
NOTES = ("malty", "grassy", "floral", "smoky", "sweet")
FIELDS = """fields:
  title: {examples: [Assam, Sencha]}
  link: {examples: ["https://tea.example/0"]}
  price: {examples: ["£4.25", "£5.32"]}
  was: {examples: ["£15.00"]}
  weight: {examples: ["50 g", "75 g"]}
  notes: {examples: [[grassy, floral]]}
  story: {css: .story}
"""


def price(at):
    return f"£{4 + at}.{25 + 7 * at}"


def card(at, name, marked="price"):
    was = f'<del class="was">£{14 + at}.00</del>' if at % 3 == 1 else ""
    notes = "".join(f'<li class="note">{note}</li>' for note in NOTES[at % 3 : at % 3 + 1 + at % 2])
    return (
        f'<li class="tea"><h2><a href="https://tea.example/{at}">{escape(name)}</a></h2>{was}'
        f'<p class="{marked}">{price(at)}</p><p>Weight: {50 + 25 * at} g</p><ul class="notes">{notes}</ul>'
        f'<p class="story">Lot {at * 37 + 5} of {escape(name)}. {STORY[at * 9 :]}</p><button>Add</button></li>'
    )


def pages(names=TEAS, changed=None, extra=""):
    """`changed` has other markup for some of the cards, by their place."""
    cards = [(changed or {}).get(at) or card(at, name) for at, name in enumerate(names)]
    head = f'<meta charset="utf-8"><title>Teas</title>{BANNER}{MENU}{extra}'
    return [f'{head}<main><ul class="teas">{"".join(cards[at : at + 3])}</ul></main>' for at in range(0, len(cards), 3)]


def flawed_pages():
    """The fifth tea has a cost of shipping where its price was, and the eighth has words for a weight."""
    return pages(changed={4: card(4, TEAS[4], "shipping"), 7: card(7, TEAS[7]).replace("225 g", "ask us")})


def run(home, name, shown, keys="", code=0):
    save(home / name, shown)
    (home / f"{name}.yaml").write_text(f"name: {name}\nfetch: {{files: {name}/*.html}}\n{keys}", "utf-8")
    call("run", home / f"{name}.yaml", "--home", home, code=code)
    return home / f"{name}.yaml"
