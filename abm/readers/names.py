"""What a column's name says about it."""

import re
from collections.abc import Sequence

from abm.readers.wording import fold

PEOPLE = (
    "member|participant|respondent|response|user|voter|expert|rater|judge|person|subject|student|agent"
    "|dm|decision ?maker"
)
THINGS = "alternative|alt|option|item|candidate|statement|comment|proposal"
# The first pattern that some column matches gives the role to that column.
ROLES = {
    "member": (rf"({PEOPLE}) ?(id|no|nr|number|code)?", "id", rf"(({PEOPLE}|full|your) ?)?name", "e ?mail( address)?"),
    "round": ("round( no| number)?",),
    "cluster": ("cluster",),
    "weight": (rf"(({PEOPLE}) )?weights?",),
    "behavior": ("behaviou?r",),
    "hesitancy": ("hesitancy",),
    "granularity": ("granularity",),
    "alternative": (rf"(?!comment$)({THINGS})s? ?(id|name)?", "variable"),
    "criterion": ("criterion|criteria|attribute",),
    "first": (rf"first( ({THINGS}))?|({THINGS}) ?[1ai]|left",),
    "second": (rf"second( ({THINGS}))?|({THINGS}) ?[2bj]|right",),
}
VALUE = "value|score|rating|rank|ranking|answer|vote|preference|judge?ment|terms?"
TRIPLE = ("theta|θ", "mu|μ", "nu|ν")
NEVER_ANSWERS = (
    rf"|.* id|id .*|({PEOPLE}|u|uu|p|x|case|row|session|record)?id|({PEOPLE})( no| nr| number| code)?|no|nr|num|number"
    r"|index|row|case|serial|code|unnamed [0-9]+|(.* )?(timestamp|date|datetime)|(start|end|completion|response) time"
    r"|duration( in)? (seconds|minutes|s|sec|min)|submitted( at)?|(created|updated|started) at|ip( address)?|finished"
    r"|n (comments|votes|agree|disagree)|response type|progress"
    r"|(what is your |your |respondent )?(age|gender|sex)( group| range| years| in years)?"
    r"|how old are you|(year of birth|birth ?year|yob)|zip( ?code)?|post(al)? ?code|phone( number)?|race|ethnicity"
    r"|(location )?(latitude|longitude)|marital status|household (income|size)|(education|income) level|consent"
    r"|total( score)?|sum|mean|avg|median"
)
# These can also be something to vote on, such as a budget for education.
OFTEN_NOT_ANSWERS = (
    r"education|income|salary|time|duration|year|month|day|wave|region|country|state|city|district|location|language"
    r"|status|group|team|class|cohort|condition|treatment|department|role|occupation|employment|experience"
    r"|seniority|tenure|party|religion|children|male|female|average|score|rating|rank|edu|s n|sd|std|min|max"
    r"|overall( score| rating)?|confidence|expertise|importance|(group|team|class) (no|number|code)"
    r"|(.* )?(age|gender|sex|ethnicity|nationality|income|total|sum|mean|average|avg|duration|attention check"
    r"|years? (of|in|at)|(education|experience) level|level of education|time (taken|spent)|how old)( .*)?"
)
NUMBERED_PERSON = rf"({PEOPLE}) ?([0-9]+|[a-z])"
CHOICE = r"(.* )?([0-9]+(st|nd|rd|th)|first|second|third) (choice|preference|place)"
PAIR_MARKS = r" ?> ?| vs\.? | versus "
# These also stand inside ordinary names, so they mark pairs only where every pair has a column.
WEAK_PAIR_MARKS = ("_", "-", "/", "|")


def is_named(name: str, pattern: str) -> bool:
    """Whether a name matches, be it written as "Start Date", "start_date" or "StartDate"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return any(re.fullmatch(pattern, re.sub(r"[\W_]+", " ", fold(text)).strip()) for text in {name, spaced})


def find(header: Sequence[str], pattern: str) -> list[int]:
    return [column for column, name in enumerate(header) if name and is_named(name, pattern)]


def split_pair(name: str) -> list[str] | None:
    """The two alternatives of "A>B" or "A vs B"."""
    parts = re.split(PAIR_MARKS, name, flags=re.IGNORECASE)
    return parts if len(parts) == 2 and all(parts) and "<" not in name else None


def split_pairs(names: Sequence[str], expected: bool) -> list[list[str]] | None:
    """Each column's two alternatives, if all columns are pairs. expected: the user said that they are."""
    marked = [parts for name in names if (parts := split_pair(name))]
    if len(marked) == len(names):
        return marked
    for mark in WEAK_PAIR_MARKS:
        split = [[part.strip() for part in name.split(mark)] for name in names]
        if all(len(parts) == 2 and all(parts) for parts in split):
            pairs = {frozenset(map(fold, parts)) for parts in split}
            count = len(frozenset().union(*pairs))
            if expected or (count > 2 and sum(len(pair) == 2 for pair in pairs) == count * (count - 1) // 2):
                return split
    return None


def split_criteria(names: Sequence[str]) -> list[list[str]] | None:
    """Each column's alternative and criterion, if the names are "A: cost" and so on, and some criterion recurs."""
    split = [[part.strip() for part in name.rsplit(":", 1)] for name in names]
    if not all(len(parts) == 2 and all(parts) for parts in split):
        return None
    alternatives, criteria = ({fold(parts[side]) for parts in split} for side in (0, 1))
    return split if len(alternatives) > 1 and len(criteria) < len(names) else None
