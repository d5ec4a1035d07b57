"""The optional parts of untaught, and the one line that says how to get one."""

from importlib.util import find_spec

from untaught.core.errors import InputError

MODULES = {
    "text": ("huggingface_hub", "onnxruntime", "tokenizers"),
    "images": ("huggingface_hub", "PIL", "safetensors", "torch"),
    "stats": ("polars_readstat",),
    "sql": ("duckdb", "psycopg", "pyarrow", "pymysql"),
    "dask": ("dask", "distributed"),
}


def has_extra(name: str) -> bool:
    """Whether the extra is installed, without importing it."""
    return all(find_spec(module) for module in MODULES[name])


def how_to_install(name: str) -> str:
    """
    >>> print(how_to_install("text"))
    run pip install ".[text]" in untaught's source folder
    """
    return f"""run pip install ".[{name}]" in untaught's source folder"""


def require_extra(name: str, job: str, or_else: str = "") -> None:
    """Refuse a `job` whose extra is missing."""
    if not has_extra(name):
        raise InputError(job + f" needs the {name} extra: {how_to_install(name)}" + or_else + ".")
