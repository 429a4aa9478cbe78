"""A wrapper is a schema plus templates. A redesign adds a layout and leaves the columns alone."""

from __future__ import annotations

from typing import TypeAlias

from untemplate.model.baseline import Baseline
from untemplate.model.image_template import ImageTemplate
from untemplate.model.json_template import JsonTemplate
from untemplate.model.profile import Profile
from untemplate.model.record_choice import RecordChoice
from untemplate.model.selector_template import SelectorTemplate
from untemplate.model.template import DomTemplate, PluginTemplate, Stored
from untemplate.model.text_template import TextTemplate
from untemplate.model.value_type import ValueType

MAIN_TABLE = "records"
SPARE = "spare"
REPEATS = "it repeats another column"

Template: TypeAlias = DomTemplate | JsonTemplate | TextTemplate | SelectorTemplate | ImageTemplate | PluginTemplate


class Source(Stored, frozen=True):
    """Where a layout finds one column's value. The steps apply in the order of the attributes."""

    field: str
    template: int = 0  # its place in the layout
    item: int | None = None  # take this one of the field's several texts
    pattern: str | None = None  # keep this expression's first group; a text that it doesn't fit gives no value
    separator: str | None = None  # cut the text into a list at this expression
    evidence: str = ""  # why an example or a repair bound the column here
    spares: tuple[Layout, ...] = ()  # further places of a one-record page, each for one column with the id `SPARE`


class Layout(Stored, frozen=True):
    """One design of the site. The first template finds the records, and the others add values to them."""

    inducer: str
    templates: tuple[Template, ...]
    sources: dict[str, Source]  # by column id; a column with none is null in this layout
    artefacts: dict[str, str] = {}  # from the file name that a `fit` hook gave to a key of `Wrapper.artefacts`
    baseline: Baseline | None = None
    as_written: bool = False  # learned in format 1, whose labels and patterns count on hidden text and the tree unmoved


class Alternative(Stored, frozen=True):
    """Values that the sample's pages had, and that are not a column, or not this one."""

    name: str  # by which a spec can ask for them
    probability: float  # that they are the field, for a runner-up; that they are wanted, for a column left out
    samples: tuple[str, ...] = ()
    left_out: str = ""  # why a table with no `fields` lacks them


class Column(Stored, frozen=True):
    """Columns of one `group` are the members of a list of structs of that name, and hold a value for each item."""

    id: str
    name: str
    type: ValueType = ValueType()
    many: bool = False
    group: str | None = None
    profile: Profile = Profile()
    evidence: tuple[str, ...] = ()  # for the name
    learned_as: str | None = None  # its name before the spec's `rename`
    definition: str | None = None  # a digest of the spec's entry under `fields`, to notice an edit
    confidence: float | None = None  # that it is what its name says, where the model chose it
    runners_up: tuple[Alternative, ...] = ()
    on_request: bool = False  # only the spec's `keep` or `rename` brought it in


class Table(Stored, frozen=True):
    name: str
    columns: tuple[Column, ...]
    layouts: tuple[Layout, ...]  # the newest first
    round: str = MAIN_TABLE  # the round whose pages fill it; the table of that name decides their outcomes
    dropped: tuple[Column, ...] = ()  # left out by the spec, and kept in the layouts in case it changes
    left_out: tuple[Alternative, ...] = ()  # what else the sample had, the likeliest to be wanted first
    choice: RecordChoice | None = None


class Wrapper(Stored, frozen=True):
    tables: tuple[Table, ...]
    version: int = 0  # the store numbers it
    reason: str = "learned"  # or "edited", "widened", "repaired"
    settings: dict[str, str] = {}  # digests of the spec's keys that decided what was learned, to notice an edit
    artefacts: dict[str, bytes] = {}  # by "SHA256.SUFFIX"; the store keeps each as a file

    def table(self, name: str = MAIN_TABLE) -> Table | None:
        return next((table for table in self.tables if table.name == name), None)
