"""`untaught recommend`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import untaught
from untaught.cli.shared import table_command

User = Annotated[str, Option(metavar="COL", description="The column that says who.")]
ItemOption = Annotated[str, Option(metavar="COL", description="The column that says what they chose.")]
Date = Annotated[
    str | None, Option(metavar="COL", description="The column that says when. Recent events then count more.")
]
PeopleOption = Annotated[
    Path | None, Option(metavar="FILE", description="A row for each user, such as their age and town.")
]
FriendsOption = Annotated[
    Path | None,
    Option(metavar="FILE|COL", description="Pairs of a user and a friend or a group; or a column of groups."),
]
By = Annotated[
    str, Option(metavar="auto|behaviour|people|friends", description="What to go by; auto takes what tests best.")
]
TopOption = Annotated[int, Option(metavar="N", description="How many items for each user.")]


@partial(table_command, without=("transpose", "image_model"))
def recommend(
    file: Path,
    user: User,
    item: ItemOption,
    date: Date = None,
    people: PeopleOption = None,
    friends: FriendsOption = None,
    by: By = "auto",
    top: TopOption = 10,
    **options: Any,
) -> "untaught.Result":
    """Recommend items from what similar people chose."""
    options |= {"date": date, "people": people, "friends": friends, "by": by, "top": top}
    return untaught.recommend(file, user=user, item=item, **options)
