"""The English that prompt matching needs, and the splitting of text into words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import combinations

from dmf_plugins.shared.colour_names import colour_names

MAX_JOINED_WORDS = 6


def singular(word: str) -> str:
    """Crude, which does no harm, because prompts and names lose the same letter."""
    return word.removesuffix("s") if len(word) > 3 else word


def _word_set(text: str) -> frozenset[str]:
    return frozenset(singular(word) for word in text.split())


COLOURS = _word_set(
    """amber aqua auburn azure beige black blond blonde blue bronze brown burgundy copper coral crimson cyan
    emerald fuchsia ginger gold golden gray green grey indigo ivory khaki lavender lilac lime magenta maroon
    mauve navy olive orange peach pink plum purple red ruby scarlet silver teal turquoise violet white
    yellow"""
)
PRAISE = _word_set("beautiful colored coloured cool cute lovely new nice pretty realistic stylish very")
COMPARATIVES = {"bigger": 1.25, "larger": 1.25, "smaller": 0.8}
SIZES = COMPARATIVES | {"big": 1.25, "large": 1.25, "huge": 1.6, "small": 0.8, "tiny": 0.6}
DEGREES = {"slightly": 0.5, "bit": 0.5, "little": 0.5, "much": 2, "lot": 2, "very": 2}  # powers of a size
SHADES = {"dark": (0, 0.45), "deep": (0, 0.3), "light": (255, 0.5), "pale": (255, 0.6)}  # a level, its share
_THINGS = _word_set("linen moccasin peru seashell snow thistle tomato wheat")  # CSS takes them for colours
# Words that may stand before an effect's name without making it another thing.
FILLERS = PRAISE.union(SIZES, DEGREES, SHADES, _word_set("bright long short soft thick vivid"))
ARTICLES = _word_set("a an any her his its my our some that the their this your")
JOINERS = _word_set(", & + and plus")
NEGATIONS = _word_set("no not without")
LINKS = (
    ARTICLES
    | JOINERS
    | NEGATIONS
    | _word_set(
        """. ; : ( ) ! ? above add added also applied apply are around as at be behind beside but by color
        colour effect filter for from get give has have he him i in into is it like look make me near of on
        only onto or over please put set she should show style them they to too turn under us use variant
        version want wear wearing which while who with wore can could would you d ll m s"""
    )
)
PEOPLE = _word_set(
    """baby boy child children dressed everyone girl guy human kid lady male female man men people person
    somebody someone woman women"""
)
# What a caption talks about: none of these asks for an effect, and their colours are their own.
SUBJECTS = PEOPLE | _word_set("face footage head image photo picture portrait video")
SCENERY = SUBJECTS | _word_set(
    """backdrop background blouse car cheeks clothes coat dress ears eyes forehead hair hoodie jacket neck
    nose room scarf shirt skin sky suit sweater teeth tie top wall"""
)


def split_words(text: str) -> list[str]:
    """Words, hex colours, emoji and punctuation, without case, accents or hyphens."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"#[0-9a-f]{3,8}\b|[^\W_]+|[,&+.;:()!?\u2600-\u27bf\U0001f300-\U0001faff]", bare)


def is_link(word: str) -> bool:
    """Whether the word ends a noun phrase, as `with`, a comma and `wearing` do."""
    return word in LINKS or not word[-1].isalnum() or (word.endswith("ing") and len(word) > 5)


def colours_of(words: Iterable[str]) -> frozenset[str]:
    return COLOURS.union(word for word in words if word.startswith("#") or word in _css_colours())


def compound_colours() -> list[str]:
    """Those that may be typed as two words, such as `hot pink`."""
    return [name for name in _css_colours() if name.endswith((*COLOURS,)) and not name.startswith((*SHADES,))]


@cache
def _css_colours() -> frozenset[str]:
    return frozenset(colour_names()) - _THINGS


class Speller:
    """Splits text as the effects spell it: `make-up` as `makeup`, `halfframe` as `half frame`."""

    def __init__(self, names: Iterable[str], variants: Iterable[str]) -> None:
        self._spellings: dict[str, list[str]] = {}
        for parts in map(split_words, names):
            for start, end in combinations(range(len(parts) + 1), 2):
                self._spellings.setdefault("".join(parts[start:end]), parts[start:end])
        for variant in variants:
            joined = variant.replace("-", "")
            self._spellings.setdefault(joined, [joined])

    def words(self, text: str) -> list[str]:
        rest, spelt = split_words(text), []
        while rest:
            lengths = range(min(len(rest), MAX_JOINED_WORDS), 0, -1)
            length = next((n for n in lengths if "".join(rest[:n]) in self._spellings), 1)
            spelt += self._spellings.get("".join(rest[:length]), rest[:1])
            del rest[:length]
        return [singular(word) for word in spelt]
