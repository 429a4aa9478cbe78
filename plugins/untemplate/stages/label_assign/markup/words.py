"""Words that are common in class names, by what they speak of."""

_FIELDS = """
abstract address age album amount answer area artist author availability badge bedroom bio brand breadcrumb budget
byline calorie caption cast category citation city code comment company condition cost count country course cuisine
currency date deadline degree delivery department description difficulty dimension direction director discount
distance duration edition email employer excerpt experience fax feature fee format genre headline height ingredient
instruction intro isbn job keyword language lead level locality location make manufacturer method mileage model msrp
name note number nutrition organization origin owner phone place player portion position postcode posted preparation
price producer published publisher quantity question quote rank rating region review role runtime salary score season
seller serving shipping size sku snippet source speaker spec state status step stock street subject subtitle summary
symbol synopsis tag team teaser tel time title topic total type unit updated user vendor venue version volume
vote website weight writer year yield zip
"""
_LAYOUT = """
absolute active align alt anchor and auto bar base big black block blue body bold border bottom box btn button card
cell center centered child class clear clearfix cnt col collapsed color cols column component container content
contents control copy ctl current dark data default desktop detail details display div elem element end entry even
expanded field first flex float fluid font for full gray green grey grid group grow head header heading hero hidden
holder hover html icon info inline inner item items justify label large last layout lbl leading left light line link
links list listing main margin medium meta middle mobile mod module nav none normal nowrap odd only outer outline
overflow pad padding page panel paragraph placeholder plain primary print prose pull push red regular relative
responsive result results rich right root rounded row scroll scroller secondary section selected semibold shadow short
show side sidebar single slider small solid span standard start sticky strong style styled styles table tablet text
the tile tiny toolbar top txt typography underline unstyled uppercase val value values view views visible white
whitespace wide widget width with wrap wrapper
"""

FIELD_WORDS = frozenset(_FIELDS.split())
LAYOUT_WORDS = frozenset(_LAYOUT.split())
# These often begin the class of a variant, as in "type-post" and "size-large".
MODIFIER_WORDS = frozenset({"category", "format", "position", "size", "state", "status", "tag", "type"})
