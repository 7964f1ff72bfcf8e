"""The user's pip settings, such as a university's mirror, for uv, which reads none of them."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

# Each overrides those before it.
SECTIONS = ("global", "install", ":env:")
ALIASES = {"default-timeout": "timeout", "pypi-url": "index-url"}
# Variables and not options, since an address may hold a password and any user can list command lines.
VARIABLES = {
    "index-url": ["UV_DEFAULT_INDEX"],
    "trusted-host": ["UV_INSECURE_HOST"],
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}


def parse(listing: str) -> dict[str, str]:
    """The settings in force for `pip install`, from what `pip config list` prints."""
    lines = [line.partition("=") for line in listing.splitlines()]
    settings = {}
    for section in SECTIONS:
        for key, _, value in lines:
            if key.startswith(f"{section}."):
                name = key.partition(".")[2]
                settings[ALIASES.get(name, name)] = ast.literal_eval(value).strip()
    return {name: value for name, value in settings.items() if value}


def uv_variables(settings: Mapping[str, str]) -> dict[str, str]:
    # Like pip: trust what the system trusts, and take a version from whichever index has it.
    variables = {"UV_SYSTEM_CERTS": "1", "UV_INDEX_STRATEGY": "unsafe-best-match"}
    for name, value in settings.items():
        variables.update(dict.fromkeys(VARIABLES.get(name, []), value.replace("\n", " ")))
    if indexes := _places(settings.get("extra-index-url", "")):
        variables["UV_INDEX"] = " ".join(indexes)
    if links := _places(settings.get("find-links", "")):
        variables["UV_FIND_LINKS"] = ",".join(links)
    if "timeout" in settings:
        variables["UV_HTTP_TIMEOUT"] = str(max(1, round(float(settings["timeout"]))))
    return variables


def uv_options(settings: Mapping[str, str]) -> list[str]:
    is_offline = settings.get("no-index", "").lower() in ("1", "true", "yes", "on")
    constraints = [f"-c{file}" for file in settings.get("constraint", "").split()]
    return ["--no-index", *constraints] if is_offline else constraints


def _places(listed: str) -> list[str]:
    """Without the folders that do not exist, which pip passes over and uv does not."""
    from urllib.request import url2pathname  # slow to import, and every command imports the launcher

    def is_there(place: str) -> bool:
        address = urlsplit(place)
        path = url2pathname(address.path) if address.scheme == "file" else place
        return address.scheme in ("http", "https") or Path(path).exists()

    return list(filter(is_there, listed.split()))
