"""`untaught name`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import untaught
from untaught.cli.apply import Model
from untaught.cli.publish_options import names_of
from untaught.core.errors import InputError
from untaught.core.wording import counted, printable
from untaught.store.folder import free_path


def name(
    model: Model,
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[N=NAME]...", description='Such as 0=Regulars or "segment 2=Lapsed". With none, they are listed.'
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", description="Where to write. Default: beside MODEL.")] = None,
    in_place: Annotated[bool, Option("--in-place", description="Replace MODEL, once the new one is whole.")] = False,
) -> None:
    """Name a saved model's groups. Then apply gives rows those names as their class."""
    from untaught.store.model_file import model_path

    if (out or in_place) and not names:
        raise InputError("There is nothing to write. Give a name, such as 0=Regulars.")
    if out and (in_place or out.exists()):
        raise InputError(f'Pass either --in-place, or --out with a file that does not exist yet; got "{out}".')
    path = model_path(model)
    named = untaught.load(path).named(names_of(names))
    if not named.label_maps:
        raise InputError(f'"{path.name}" has no groups to name. Those come from explore, cluster and rfm.')
    label_maps = {
        len(label_map.numbers): label_map for label_map in reversed(named.label_maps)
    }  # uncut segments are the groups
    lines = [
        f"{label_map.noun.title()} {number}: {f'{own} = ' * bool(own)}{text} ({counted(int(size), 'row')})"
        for label_map in named.label_maps
        if label_map is label_maps[len(label_map.numbers)] or any(label_map.names)
        for number, own, text, size in zip(
            label_map.numbers, label_map.names, label_map.descriptions, label_map.sizes, strict=True
        )
    ]
    if names:
        target = path if in_place else out or free_path(f"{path.with_suffix('')}-named", ".untaught")
        untaught.save(named, target)
        lines += ["", f"Wrote {target}"]
    print(printable("\n".join(lines)))
