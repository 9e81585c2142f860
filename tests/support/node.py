"""The npm tools that some checks use. They are installed on first use, into a folder that git ignores."""

from tests.support.packages import from_npm

PACKAGES = {
    "@modelcontextprotocol/conformance": "0.2.0-alpha.12",
    "@modelcontextprotocol/inspector": "2.19.0",
    "gpt-tokenizer": "4.1.2",
    "oidc-provider": "9.16.1",
}


def installed(package):
    """A folder whose `node_modules` holds the package."""
    return from_npm(f"{package.rpartition('/')[2]}-{PACKAGES[package]}", f"{package}@{PACKAGES[package]}").parent


def command(package, name):
    return str(installed(package) / "node_modules" / ".bin" / name)
