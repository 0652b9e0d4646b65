"""Preference formats: the ways in which protocols ask people for their opinions."""

from abm.formats.base import Format
from abm.formats.hesitant import Hesitant
from abm.formats.pairwise import Pairwise
from abm.formats.pythagorean import Pythagorean
from abm.formats.scores import Scores

FORMATS: dict[str, type[Format]] = {kind.name: kind for kind in (Scores, Pairwise, Pythagorean, Hesitant)}

__all__ = ["FORMATS", "Format", "Hesitant", "Pairwise", "Pythagorean", "Scores"]
