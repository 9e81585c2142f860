"""`keys export` and `keys import`, between two stores."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from searchport.api.client import Searchport
from searchport.cli.main import main
from tests.support.deployment import moto_cloud

ADA = "ad" * 32


class Machine:
    def __init__(self, folder, *options):
        self.variables = {"SEARCH_DATA_DIR": str(folder)}
        self.options = options

    def keys(self, *arguments, stdin=None, status=0):
        command = ["keys", *arguments, *self.options]
        result = CliRunner().invoke(main, command, stdin, self.variables, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def export(self):
        return self.keys("export").stdout

    def rows(self):
        rows = json.loads(self.keys("list", "--format", "json").stdout)
        return {row["name"]: (row["kind"], row["daily_usd"], bool(row["revoked"])) for row in rows}

    def with_keys(self, work):
        async def run():
            async with Searchport(self.variables) as client:
                return await work(client.keys)

        return asyncio.run(run())


@pytest.fixture
def old(environment, tmp_path):
    machine = Machine(tmp_path / "old")
    machine.key = machine.keys("create", "agent", "--daily-usd", "2.5").stdout.strip()
    machine.keys("create", "Zoë")
    machine.keys("revoke", "zoë")
    machine.with_keys(lambda keys: keys.enrol(ADA, "ada@corp.example"))
    return machine


@pytest.fixture
def new(environment, tmp_path):
    return Machine(tmp_path / "new")


def test_keys_and_people_move_with_their_caps_and_revocations(old, new):
    export = old.export()
    assert old.key[3:] not in export
    assert "3 added" in new.keys("import", stdin=export).stderr
    assert new.rows() == {
        "agent": ("key", 2.5, False),
        "Zoë": ("key", 10, True),
        "ada@corp.example": ("person", 10, False),
    }
    assert new.with_keys(lambda keys: keys.caller(old.key)) == old.with_keys(lambda keys: keys.caller(old.key))
    assert "3 unchanged" in new.keys("import", stdin=export).stderr
    assert new.export() == export


def test_they_move_to_a_stack_and_back(old, new, tmp_path):
    with moto_cloud() as cloud:
        stack = Machine(tmp_path / "unused", "--stack", cloud.deploy().name)
        stack.keys("import", stdin=old.export())
        new.keys("import", stdin=stack.export())
    assert new.export() == old.export()


def test_an_import_never_revives_what_is_revoked(old):
    export = old.export()
    old.keys("revoke", "agent")
    old.keys("revoke", "ada@corp.example")
    assert "2 left revoked" in old.keys("import", stdin=export).stderr
    assert old.with_keys(lambda keys: keys.caller(old.key)) is None
    assert not old.with_keys(lambda keys: keys.enrol(ADA, "ada@corp.example"))


def test_a_later_export_carries_new_caps_and_revocations(old, new):
    new.keys("import", stdin=old.export())
    old.keys("revoke", "agent")
    old.keys("cap", "ada@corp.example", "--daily-usd", "$1")
    new.keys("import", stdin=old.export())
    assert new.rows() == old.rows()


def test_a_key_whose_name_is_taken_gets_another_so_that_each_can_be_revoked_alone(old, new):
    new.keys("create", "Agent")
    assert "the imported one is agent-" in new.keys("import", stdin=old.export()).stderr
    new.keys("revoke", "agent")
    assert new.with_keys(lambda keys: keys.caller(old.key)).name.startswith("agent-")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_is_read(old, new, encoding):
    new.keys("import", stdin=old.export().replace("\n", "\r\n").encode(encoding))
    assert new.export() == old.export()


def test_a_name_with_its_accent_split_off_is_the_same_name(old, new):
    new.keys("import", stdin=old.export().replace("\\u00eb", "e\u0308"))
    assert new.export() == old.export()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"digest": "sp_" + "x" * 43}, "entry 4, digest"),
        ({"digest": ADA}, "digest of an earlier one"),
        ({"name": "owner"}, "entry 4: a key's name"),
        ({"daily_usd": -1}, "entry 4, daily_usd"),
        ({"daily_usd": float("nan")}, "entry 4, daily_usd"),
        ({"daily_usd": None}, "entry 4, daily_usd"),
        ({"daily_usd": True}, "entry 4, daily_usd"),
        ({"revoked": ""}, "entry 4, revoked"),
        ({"created": "01/02/2027"}, "entry 4, created"),
        ({"kind": "robot"}, "entry 4, kind"),
        ({"only_tools": ["search"]}, "entry 4, only_tools"),
    ],
)
def test_one_bad_entry_is_named_and_nothing_changes(old, new, change, cause):
    entries = json.loads(old.export())
    entries.append(entries[0] | {"digest": "0" * 64} | change)
    refused = new.keys("import", stdin=json.dumps(entries), status=2).stderr
    assert cause in refused
    assert "sp_x" not in refused
    assert new.rows() == {}


def test_what_is_not_an_export_changes_nothing(old, new):
    export = old.export()
    listing = old.keys("list", "--format", "json").stdout
    repeated = export.replace('"kind"', '"revoked": null, "kind"')
    for stdin in ("", export[:-20], export * 2, listing, repeated, "7", "[7]", "[" * 100_000, b"\xff\xfe\x00"):
        assert "nothing was imported" in new.keys("import", stdin=stdin, status=2).stderr
    assert new.rows() == {}


def test_a_person_cannot_be_imported_as_a_key(old):
    before = old.export()
    as_key = before.replace('"person"', '"key"')
    assert "is a person here" in old.keys("import", stdin=as_key, status=2).stderr
    assert old.export() == before


def test_only_a_person_can_be_restored(old):
    old.keys("revoke", "ada@corp.example")
    old.keys("restore", "ADA@corp.example")
    assert old.rows()["ada@corp.example"] == ("person", 10, False)
    assert "A key cannot be restored" in old.keys("restore", "Zoë", status=2).stderr


def test_a_key_that_was_replaced_since_the_last_import_passes_on_its_name(old, new):
    new.keys("import", stdin=old.export())
    old.keys("revoke", "agent")
    replacement = old.keys("create", "agent").stdout.strip()
    new.keys("import", stdin=old.export())
    assert new.with_keys(lambda keys: keys.caller(replacement)).name == "agent"
    assert new.with_keys(lambda keys: keys.caller(old.key)) is None
