"""The further formats that a run can write beside its JSON Lines."""

from collections.abc import Iterable

from personfacts.errors import UserError
from personfacts.model import CleanPage, Fact, Profile, Skipped
from personfacts.outputs import contacts, tables
from personfacts.outputs.folder import OutputFolder

FORMATS: dict[str, dict[str, type]] = {
    "csv": {"facts.csv": Fact, "profiles.csv": Profile, "skipped.csv": Skipped},
    "parquet": {
        "facts.parquet": Fact,
        "pages.parquet": CleanPage,
        "profiles.parquet": Profile,
        "skipped.parquet": Skipped,
    },
    "jsonld": {"profiles.jsonld": Profile},
    "vcard": {"profiles.vcf": Profile},
    # Evidence is no record: it is written while the pages pass.
    "db": {"evidence.db": object, "evidence.mln": object},
}
_SPELLINGS = {"json-ld": "jsonld", "vcf": "vcard", "evidence": "db"}


def export_files(formats: Iterable[str]) -> dict[str, type]:
    """The files of these formats, each of which may be a list with commas. Call it early: it checks the names."""
    files: dict[str, type] = {}
    for given in ",".join(formats).lower().replace(",", " ").split():
        chosen = _SPELLINGS.get(given, given)
        if chosen not in (*FORMATS, "jsonl"):
            raise UserError(f"There is no output format called {given!r}. The formats are {', '.join(FORMATS)}.")
        files |= FORMATS.get(chosen, {})
    return files


def write_exports(folder: OutputFolder, formats: Iterable[str]) -> None:
    """Write these formats from the records added to the folder so far."""
    for name, kind in export_files(formats).items():
        if name.endswith((".csv", ".parquet")):
            write_table = tables.write_csv if name.endswith(".csv") else tables.write_parquet
            write_table(folder.path(name), kind, folder.read(kind))
        elif kind is Profile:
            write = contacts.write_json_ld if name.endswith(".jsonld") else contacts.write_vcards
            with folder.open(name) as file:
                write(file, folder.read(Profile), contacts.normal_forms(folder.read(Fact)))
