"""The addresses of pictures."""

from __future__ import annotations

import re

from untemplate.values.addresses import is_image
from untemplate.values.sample import ColumnSample
from untemplate.values.types.url import Url


class Image(Url):
    rank = 10

    def is_likely(self, sample: ColumnSample) -> bool:
        in_source = bool(re.search("src|poster", sample.attribute or ""))
        return in_source or (super().is_likely(sample) and all(map(is_image, sample.texts)))


TYPE = Image()
