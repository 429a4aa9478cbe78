"""The part of a spec that the engine needs: the keys on learning and reading, with no pages and no tables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from untemplate.model.errors import SpecError
from untemplate.spec.load import load_spec
from untemplate.spec.site import Spec
from untemplate.spec.table import TableSpec

KEYS = frozenset({*TableSpec.model_fields, "types", "locale", "dates", "repair"})


def engine_keys(spec: Spec) -> dict[str, Any]:
    """Those that the spec sets, as JSON values. They hold no secret, since only `fetch` and `publish` take any."""
    return spec.model_dump(mode="json", include=set(KEYS), exclude_defaults=True)


def spec_from(keys: Mapping[str, Any], name: str = "pages") -> Spec:
    """A spec with these keys alone. Raises `SpecError`."""
    if of_runs := sorted(keys.keys() & Spec.model_fields.keys() - KEYS):
        raise SpecError(
            f"`{of_runs[0]}` is a key of a whole run, not of learning; leave it out, or call untemplate.run"
        )
    return load_spec({"name": name, "fetch": {"files": "."}, **keys})
