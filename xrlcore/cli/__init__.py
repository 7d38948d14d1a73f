"""The `xrl` command. Commands import what they need when they run, so that help is instant."""

import inspect
import io
import sys
from collections.abc import Sequence

import typer

from xrlcore.cli import assess, dashboard, headroom, own_data, report, results, simulate, study, why
from xrlcore.cli.options import with_define
from xrlcore.errors import InputError
from xrlcore.text import printable

app = typer.Typer(
    help="Question a reinforcement-learning agent that routes an elastic optical network.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    """SCENARIO is a built-in name, a TOML file, or a study's name or folder."""


app.command()(dashboard.dashboard)
for _step in study.COMMANDS:
    app.command(_step)(study.study_command(_step))
app.command()(results.results)
app.command()(report.report)
app.command()(simulate.simulate)
app.command()(why.why)
app.command()(headroom.headroom)
app.command()(assess.assess)
app.command()(assess.plan)
app.command()(own_data.topology)
app.command()(own_data.templates)
app.command()(own_data.find_load)
app.command()(own_data.import_agent)
for _command in app.registered_commands:
    assert _command.callback is not None
    if "study" in inspect.signature(_command.callback).parameters:
        _command.callback = with_define(_command.callback)


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a node's name may lie outside its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="xrl")
    except (InputError, OSError) as error:
        print(f"Error: {printable(error)}", file=sys.stderr)
        sys.exit(2)
