"""`untaught name`."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import untaught
from untaught.commands.options.declaration import Option, Options, number_and_name, path, switch
from untaught.core.errors import InputError
from untaught.core.wording import counted, printable
from untaught.store.folder import write_new_file


@dataclass(frozen=True)
class NameOptions(Options):
    """Name a saved model's groups. Then apply gives rows those names as their class."""

    model: Annotated[Path, path("A model.untaught, or the folder of results that holds one.", "MODEL")]
    names: Annotated[
        dict[Any, str] | None,
        Option(
            'Such as 0=Regulars or "segment 2=Lapsed". With none, they are listed.',
            "N=NAME",
            number_and_name,
            shape="pairs",
        ),
    ] = None
    _: KW_ONLY
    out: Annotated[Path | None, path("Where to write. Default: beside MODEL.")] = None
    in_place: Annotated[bool, switch("Replace MODEL, once the new one is whole.")] = False


def name(values: dict[str, Any]) -> None:
    """List a model's groups, and write it with the new names, if there are any."""
    from untaught.store.model_file import model_path, save_model

    options = NameOptions(**values)
    out = options.out
    if (out or options.in_place) and not options.names:
        raise InputError("There is nothing to write. Give a name, such as 0=Regulars.")
    if out and (options.in_place or out.exists()):
        raise InputError(f'Pass either --in-place, or --out with a file that does not exist yet; got "{out}".')
    file = model_path(options.model)
    named = untaught.load(file).named(options.names or {})
    if not named.label_maps:
        raise InputError(f'"{file.name}" has no groups to name. Those come from explore, cluster and rfm.')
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
    if options.names:
        if target := file if options.in_place else out:
            untaught.save(named, target)
        else:
            target = write_new_file(file.with_name(f"{file.stem}-named.untaught"), partial(save_model, named))
        lines += ["", f"Wrote {target}"]
    print(printable("\n".join(lines)))
