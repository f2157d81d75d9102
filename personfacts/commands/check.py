"""`personfacts check`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from personfacts.commands.options import Data, Jobs, Model, NoCache, Rules, settings_from
from personfacts.commands.terminal import note, progress_bars


def check(
    source: Annotated[str | None, Argument(help="Pages on which to look for rules that never fire.")] = None,
    rules: Rules = None,
    examples: Annotated[bool, Option(help="Run the yes and no examples written above each rule.")] = True,
    data: Data = None,
    jobs: Jobs = None,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Find every problem in the rules, and run their examples."""
    from mln.errors import MlnError
    from personfacts.authoring.checking import problem_lines, silent_rules
    from personfacts.authoring.display import counted, show
    from personfacts.authoring.examples import read_examples
    from personfacts.authoring.lints import static_problems
    from personfacts.errors import UserError
    from personfacts.rulebook import load_rulebook

    if source and not rules and any(Path(source).glob("*.mln")):
        raise UserError(f"{source} holds rules, not pages. Write `personfacts check --rules {source}`.")
    settings = settings_from(no_cache, rules=rules, jobs=jobs, model=model)
    try:
        rulebook = load_rulebook(settings.rules)
    except MlnError as error:
        show(line for problem in error.problems for line in problem_lines(problem))
        show([counted(len(error.problems), "error")])
        raise Exit(1) from None
    step = rulebook.steps["attributes"]
    found = [(problem, list[str]()) for problem in static_problems(rulebook, settings)]
    written = read_examples(step.program)[0] if examples else []
    if written:
        from personfacts.authoring.trial import failures

        found += failures(written, step, settings)
    if source:
        from personfacts.authoring.material import open_material
        from personfacts.pipeline import readable

        with progress_bars() as progress:
            pages = readable(open_material(source, data, None, note, progress).analysed(settings))
        found += ((problem, []) for problem in silent_rules(pages, step, settings))
    errors = sum(problem.severity == "error" for problem, _ in found)
    checked = [counted(len(rulebook.program.rules), "rule"), *[counted(len(written), "example")] * examples]
    verdict = f"{counted(errors, 'error')}, {counted(len(found) - errors, 'warning')}" if found else "no problems"
    lines = (line for problem, reasons in found for line in problem_lines(problem, reasons))
    show([*lines, *rulebook.notices(), f"{', '.join(checked)}: {verdict}."])
    raise Exit(bool(errors))
