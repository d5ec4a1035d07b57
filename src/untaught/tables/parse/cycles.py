"""What goes round: the names of weekdays, months, seasons and the compass's points, and the periods of numbers."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from untaught.tables.hints import word_set, words_of
from untaught.tables.parse.scales import plain_words

HOURS = 24.0
DEGREES = 360.0
CUSTOMARY_PERIODS = (7.0, 12.0, HOURS, 53.0, 60.0, DEGREES, 366.0)
SHORTEST_NAME = 2  # letters, as in Mo, Tu, We
COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
DIRECTIONS = word_set("wind winddir wd direction dir bearing heading azimuth compass aspect")
DURATIONS = word_set(
    "duration elapsed length lap pace split finish spent wait delay runtime dauer duree duracion hours total"
)


@dataclass(frozen=True)
class Dial:
    """The names round a circle, in one language. They may be cut short, as Jan and Sept are."""

    noun: str
    names: tuple[str, ...]

    def place(self, label: str) -> float | None:
        words = plain_words(label).removesuffix(" feira")
        if self.noun == "direction":
            for point in "north", "south", "east", "west":
                words = words.replace(point, point[0])
            found = [at for at, name in enumerate(self.names) if name == words.replace(" ", "")]
        else:
            words = "autumn" if words == "fall" else words
            found = [at for at, name in enumerate(self.names) if len(words) >= SHORTEST_NAME and name.startswith(words)]
        return float(found[0]) if len(found) == 1 else None


def _dials(noun: str, *languages: str) -> list[Dial]:
    return [Dial(noun, tuple(names.split())) for names in languages]


DIALS = (
    *_dials(
        "weekday",
        "monday tuesday wednesday thursday friday saturday sunday",
        "montag dienstag mittwoch donnerstag freitag samstag sonntag",
        "lundi mardi mercredi jeudi vendredi samedi dimanche",
        "lunes martes miercoles jueves viernes sabado domingo",
        "segunda terca quarta quinta sexta sabado domingo",
        "lunedi martedi mercoledi giovedi venerdi sabato domenica",
        "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    ),
    *_dials(
        "month",
        "january february march april may june july august september october november december",
        "januar februar marz april mai juni juli august september oktober november dezember",
        "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
        "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
        "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
        "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
        "januari februari maart april mei juni juli augustus september oktober november december",
    ),
    *_dials("season", "spring summer autumn winter"),
    *_dials("direction", COMPASS),
)
# A column's last words, and the period and the range of the numbers that they name.
NAMED_PERIODS = (
    (("hour", "hourofday", "timeofday", "stunde", "heure", "hora"), HOURS, (0, 24)),
    (("weekday", "dayofweek", "dow", "wday", "wochentag"), 7.0, (0, 7)),
    (("month", "monthofyear", "mnth", "monat", "mois", "mes"), 12.0, (0, 12)),
    (("dayofyear", "doy", "yday"), 366.0, (0, 366)),
    (("direction", "dir", "winddir", "wd", "bearing", "heading", "azimuth", "compass"), DEGREES, (-180, 360)),
)
# Before a unit of time, these make it an amount: "visits per month", "tenure month".
AMOUNTS = DURATIONS | word_set(
    "per a last this next past previous n num number count age tenure term credit visits orders sales"
)
TRAILING = ("deg", "degree", "degrees", "num", "no", "utc", "local")


def find_dial(labels: Collection[str]) -> tuple[Dial, dict[str, float]] | None:
    """The dial that has all of `labels`, and their places on it, in order.

    >>> find_dial(["Sun", "Mon", "Tues"])[1]
    {'Mon': 0.0, 'Tues': 1.0, 'Sun': 6.0}
    """
    for dial in DIALS:
        places = {}
        for label in labels:
            if (place := dial.place(label)) is None:
                break
            places[label] = place
        else:
            return dial, dict(sorted(places.items(), key=lambda pair: pair[::-1]))
    return None


def names_direction(name: str) -> bool:
    """North and South are regions, unless their column is called so."""
    return not DIRECTIONS.isdisjoint(words_of(name))


def names_duration(name: str) -> bool:
    """Whether cells such as 03:45 say how long, and not when."""
    return not DURATIONS.isdisjoint(words_of(name))


def named_period(name: str, least: float, most: float, is_known: bool = False) -> float | None:
    """The period that a column's name gives, if its numbers fit that.

    Unless the column `is_known` to be cyclic, they must reach over half of it.

    >>> named_period("pickup_hour", 0, 23), named_period("visits_per_month", 0, 11), named_period("month", 1, 36)
    (24.0, None, None)
    """
    words = [word for word in words_of(name) if word not in TRAILING and word != "the"]
    endings = {"".join(words[start:]) for start in range(len(words))}
    for names, period, (low, high) in NAMED_PERIODS if AMOUNTS.isdisjoint(words) else ():
        fits = low <= least and most <= high and most - least <= period
        if fits and not endings.isdisjoint(names) and (is_known or most - least > period / 2):
            return period
    return None


def customary_period(least: float, most: float, are_whole: bool) -> float | None:
    """The shortest usual period that holds these numbers."""
    periods = CUSTOMARY_PERIODS if are_whole else (1.0, math.tau, HOURS, DEGREES)
    return next((period for period in periods if -period / 2 <= least and max(most, most - least) <= period), None)
