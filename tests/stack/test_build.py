"""A failed step can still end in "Build Succeeded", so these look at the artifact itself."""

import re
import shutil
import subprocess

import pytest

from tests.support.emulator import built, python313, sam
from tests.support.reference import ROOT

pytestmark = pytest.mark.toolchain
ELF_MACHINES = {"arm64": 183, "x86_64": 62}
PYTHON_313, UNCHECKED_HASH = b"\xf3\r\r\n", b"\x01\0\0\0"


@pytest.fixture
def layer():
    return built("arm64") / "SharedLayer/python"


def test_sam_validates_the_template():
    done = sam("validate", "--lint", "--region", "us-east-1")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("architecture", ELF_MACHINES)
def test_every_binary_in_the_layer_is_for_the_chosen_processor(architecture):
    binaries = list(built(architecture).rglob("*.so"))
    assert {"pydantic_core", "pypdfium2_raw", "liteparse", "anydoc"} <= {each.parent.name for each in binaries}
    assert {each.read_bytes()[18] for each in binaries} == {ELF_MACHINES[architecture]}


def test_every_module_has_bytecode_that_does_not_go_by_timestamps(layer):
    modules = list(layer.rglob("*.py"))
    assert layer / "searchport/lambdas/endpoint.py" in modules
    compiled = (each.parent / "__pycache__" / f"{each.stem}.cpython-313.pyc" for each in modules)
    assert {each.read_bytes()[:8] for each in compiled} == {PYTHON_313 + UNCHECKED_HASH}


def test_the_layer_is_well_inside_lambdas_250_mb_and_the_functions_are_a_few_lines(layer):
    assert sum(each.stat().st_size for each in layer.rglob("*")) < 200_000_000
    for function in ("EndpointFunction", "JobFunction"):
        assert [each.name for each in (built("arm64") / function).rglob("*.py")] == ["app.py"]


def test_the_layer_keeps_just_the_aws_services_that_the_functions_call(layer):
    source = "".join(each.read_text() for each in (layer / "searchport").rglob("*.py"))
    called = set(re.findall(r'(?:aws\.client|aws\.call|AwsCall)\(\s*"([\w-]+)"', source))
    assert called == {each.name for each in (layer / "botocore/data").iterdir() if each.is_dir()}


def test_every_module_of_ours_imports_with_only_what_the_layer_holds():
    layer = built() / "SharedLayer/python"
    modules = [".".join(path.relative_to(layer).with_suffix("").parts) for path in (layer / "searchport").rglob("*.py")]
    program = "import importlib, sys; [importlib.import_module(name) for name in sys.argv[1:]]"
    names = [name.removesuffix(".__init__") for name in modules]
    done = subprocess.run(
        [python313(), "-S", "-B", "-c", program, *names], env={"PYTHONPATH": str(layer)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_a_wheel_that_does_not_match_its_hash_fails_the_build(tmp_path):
    for name in ("shared", "functions"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "template.yaml", tmp_path)
    pins = tmp_path / "shared/requirements.txt"
    pins.write_text(re.sub(r"(?<=sha256:)\w+", "0" * 64, pins.read_text(), count=2))
    done = sam("build", cwd=tmp_path)
    assert done.returncode != 0 and "Hash mismatch" in done.stdout + done.stderr


def test_without_python_313_the_build_says_how_to_get_it():
    command = ["make", "-f", "../../Makefile", "build-SharedLayer", "PYTHON="]
    done = subprocess.run(command, cwd=ROOT / "shared/platforms/arm64", capture_output=True, text=True)
    assert done.returncode != 0 and "uv python install 3.13" in done.stderr
