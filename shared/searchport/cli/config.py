"""`searchport config`: settings that are checked before they are saved. No secret is ever printed."""

import sys
from collections.abc import Mapping

import click

from searchport.access.people.company import check_company_values, company_warning
from searchport.api.client import Searchport
from searchport.cli.config_names import KEY_VARIABLES, NAMES, find_name, is_secret, printable, why_not_saved
from searchport.cli.config_places import ConfigFile, Place, SsmPath
from searchport.cli.env_file import named_env_file
from searchport.cli.environment import variables
from searchport.cli.output import format_option, print_rows
from searchport.cli.setup_checks import check_keys
from searchport.cli.stacks import chosen_stack, stack_options, stack_words
from searchport.errors import BadInput
from searchport.providers.registry import ADAPTERS
from searchport.server.site import public_origin
from searchport.settings import Settings
from searchport.tools.catalog import menu
from searchport.util.text import safe


@click.group()
@stack_options
def config() -> None:
    pass


@config.command("list")
@format_option
@stack_options
def list_settings(form: str) -> None:
    """List the settings that have a value, and where each comes from. Secrets are hidden."""
    place = _chosen_place()
    _say(f"Saved settings: {place.label}")
    rows = {}
    for source, settings in place.sources().items():
        for name, value in settings.items():
            rows[name] = {"name": name, "value": printable(name, value), "source": source}
    empty = f"Nothing is set; `searchport config set NAME VALUE{stack_words()}` saves a setting."
    print_rows([rows[name] for name in sorted(rows)], form, empty)

    for name in place.saved():
        if reason := why_not_saved(name, on_stack=place.on_stack):
            _say(f"Warning: {name} {reason}.")
    _warn_of_faults(place)


class _CommandWithSecret(click.Command):
    """Click repeats an unknown option in its error, and here that may be a secret which starts with a hyphen."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption:
            message = "an option is unknown. Write a value that starts with a hyphen as NAME=VALUE, or give it on stdin"
            raise click.UsageError(message, ctx) from None


@config.command("set", cls=_CommandWithSecret)
@click.argument("name")
@click.argument("words", metavar="[VALUE]", nargs=-1)
@stack_options
def set_setting(name: str, words: tuple[str, ...]) -> None:
    """Check a value, and save it. A provider's key is tried with one small request.

    With no VALUE it is read from a prompt or stdin, which keeps a key out of your shell's history.
    """
    # NAME=VALUE, as in a shell, means the same, and so does NAME = VALUE.
    typed_name, equals, first_word = name.partition("=")
    if equals:
        words = (first_word, *words)
    elif words and words[0].startswith("="):
        words = (words[0].removeprefix("="), *words[1:])
    name = find_name(typed_name)

    place = _chosen_place()
    if reason := why_not_saved(name, on_stack=place.on_stack):
        raise BadInput(f"{name} {reason}")
    value = _checked_text(name, " ".join(words) if words else _ask_for(name))

    others = {other: held for other, held in place.saved().items() if other != name}
    _check_value(name, value, others)
    if name in KEY_VARIABLES:
        _try_key(place, name, value, others)

    place.save(name, value)
    _say(f"Saved {name} to {place.label}. {place.takes_effect}", place.precedence_note(name))
    _warn_of_faults(place)


@config.command("unset")
@click.argument("name")
@stack_options
def unset_setting(name: str) -> None:
    """Remove a saved setting."""
    place = _chosen_place()
    saved = place.saved()
    # Something that is saved under a wrong name must be removable too.
    if name not in saved:
        name = find_name(name)
    if name not in saved:
        _say(f"{name} is not saved in {place.label}.", place.precedence_note(name))
        return

    place.remove(name)
    _say(f"Removed {name} from {place.label}. {place.takes_effect}", place.precedence_note(name))
    _warn_of_faults(place)


def _chosen_place() -> Place:
    stack = chosen_stack()
    if stack:
        return SsmPath(stack)
    if named_env_file():
        raise click.UsageError("config works on your config file or on a stack, so it takes no --env-file")
    return ConfigFile()


def _ask_for(name: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(name, hide_input=True, err=True))
    # Notepad starts a file with a byte order mark.
    return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")


def _checked_text(name: str, typed: str) -> str:
    value = typed.strip()
    if not value.strip("\"' "):
        raise BadInput(f"the value is empty; `searchport config unset {name}{stack_words()}` removes the setting")
    if not all(character.isprintable() or character.isspace() for character in value) or "\ufffd" in value:
        raise BadInput(f"the value of {name} holds a control character, or is not UTF-8; paste it again")
    if is_secret(name) and len(value.split()) > 1:
        raise BadInput(f"{name} holds a space or a line break, which no key has; paste it again")
    return value


def _check_value(name: str, value: str, others: Mapping[str, str]) -> None:
    # A fault in another setting must not keep this one from being saved or corrected.
    if _fault_in(others):
        others = {}
    if fault := _fault_in({**others, name: value}):
        raise BadInput(fault)
    if name.endswith("_BASE_URL"):
        # A server leaves a model's address unchecked until a model is named.
        Settings.read({name: value}).address(name, "")


def _fault_in(settings: Mapping[str, str]) -> str:
    """What a server would refuse in these settings, or ""."""
    try:
        # The same services that a server builds, so that no check of theirs is missed here.
        services = Searchport({}).build_services(settings)
        services.registry.check()
        parsed = services.settings
        menu(parsed.search_tools)
        check_company_values(parsed)
        public_origin(parsed)
    except BadInput as error:
        return str(error)
    return ""


def _warn_of_faults(place: Place) -> None:
    """Says what is wrong with the settings that are now in force, taken together."""
    in_force: dict[str, str] = {}
    for settings in place.sources().values():
        in_force |= settings
    if fault := _fault_in(in_force):
        _say(f"Warning: a setting cannot be used. {fault}")
    elif warning := company_warning(Settings.read(in_force)):
        _say(f"Warning: {warning}")


def _try_key(place: Place, name: str, key: str, saved: Mapping[str, str]) -> None:
    """Refuses a key that its provider rejects. One that cannot be tried now is let through, with that said."""
    owners = [adapter for adapter in ADAPTERS if adapter.key_variable == name]
    related = {each for adapter in owners for each in (adapter.url_variable(), *adapter.other_variables)}
    related |= {adapter.switch() for adapter in owners}
    known = variables() | dict(saved)
    settings = {other: known[other] for other in related & NAMES if other in known} | {name: key}

    for check in place.with_store(lambda client: check_keys(client, settings)):
        if check.rejected:
            raise BadInput(f"{name} was not saved: {check.verdict.removeprefix('not copied: ')}")
        _say(f"{check.name}: {check.verdict}")


def _say(*lines: str) -> None:
    for line in filter(None, lines):
        click.echo(safe(line), err=True)
