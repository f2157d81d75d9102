"""`personfacts clear-cache`."""

from typing import Annotated

from typer import Option

from personfacts.errors import UserError
from personfacts.locations import cache_folder


def clear_cache(models: Annotated[bool, Option("--models", help="Remove the downloaded models too.")] = False) -> None:
    """Remove everything about people from the cache: pages, parses, facts and downloaded corpora."""
    from personfacts import cache

    try:
        freed = cache.clear_cache(cache_folder(), [cache.RESULTS, "corpora", *["models"] * models])
    except OSError as error:
        raise UserError(f"{error.filename} cannot be removed: {error.strerror}. Is a run still using it?") from None
    print(f"Removed {freed / 1e6:,.1f} MB from {cache_folder()}")
