"""`--env-file`, which is accepted before the command and after it."""

from pathlib import Path

import click


def named_env_file() -> Path | None:
    """The file that this command line names, if any."""
    path: Path | None = click.get_current_context().meta.get("env_file")
    return path


def _remember(ctx: click.Context, param: click.Parameter, path: Path | None) -> None:
    if path:
        ctx.meta["env_file"] = path


env_file_option = click.option(
    "--env-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    expose_value=False,
    callback=_remember,
    help="Read settings from this file too.",
)
