"""`personfacts check`."""

from typing import Annotated

from typer import Exit, Option

from personfacts.commands.options import Model, NoCache, Rules, settings_from


def check(
    rules: Rules = None,
    examples: Annotated[bool, Option(help="Run the yes and no examples written above each rule.")] = True,
    model: Model = None,
    no_cache: NoCache = False,
) -> None:
    """Find every problem in the rules, and run their examples."""
    from personfacts.authoring.examples import read_examples
    from personfacts.authoring.trial import failures
    from personfacts.rulebook import load_rulebook

    settings = settings_from(no_cache, rules=rules, model=model)
    step = load_rulebook(settings.rules).steps["attributes"]
    written, problems = read_examples(step.program)
    if examples:
        problems += failures(written, step, settings)
    for problem in problems:
        print(problem)
    print(f"{len(written)} examples, {len(problems)} problems")
    raise Exit(bool(problems))
