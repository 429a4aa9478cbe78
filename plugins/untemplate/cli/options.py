"""The arguments and options that several commands take."""

from __future__ import annotations

from typing import Annotated

from typer import Argument, Option

HomeOption = Annotated[
    str | None,
    Option(
        "--home",
        metavar="DIR",
        help="The folder or object store with the wrappers and tables. Default: $UNTEMPLATE_HOME, or else here.",
    ),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
WorkersOption = Annotated[
    int | None, Option(min=1, metavar="N", help="The most processes to use. Default: one for each core.")
]
NameOption = Annotated[
    str | None, Option("--name", metavar="NAME", help="The site's name. Default: from the folder or the host.")
]
MaxPagesOption = Annotated[
    int | None, Option(min=1, metavar="N", help="The most pages to fetch from an address. Default: 5.")
]
SiteArgument = Annotated[str, Argument(metavar="SITE", help="A site's name, or its spec.")]
SitesArgument = Annotated[list[str] | None, Argument(metavar="[SITE]...", help="Names or specs. Default: all sites.")]
