"""The cluster file: a scheduler's address, and the TLS certificate and key that every connection must present."""

import contextlib
import json
import os
import ssl
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from distributed import Security

from evosoma.errors import InputError

FILE_SECONDS = 60  # The scheduler may be starting at the same time, and a shared disk may lag.
_POLL_SECONDS = 0.2


def _parse(file: Path) -> tuple[str, Security]:
    try:
        content = json.loads(file.read_bytes())
        certificate, key, roles = content["certificate"], content["key"], ("client", "scheduler", "worker")
        security = Security(
            require_encryption=True,
            tls_ca_file=certificate,
            **{f"tls_{role}_cert": certificate for role in roles},
            **{f"tls_{role}_key": key for role in roles},
        )
        security.get_connection_args("client")  # This parses the certificate and the key.
        return str(content["address"]), security
    except (ValueError, KeyError, TypeError, IsADirectoryError, ssl.SSLError):
        raise InputError(f"{file} is not a cluster file; `evosoma scheduler` writes one under a new name") from None


def read(file: Path) -> tuple[str, Security]:
    """The address and the credentials. It waits for the file to appear."""
    deadline = time.monotonic() + FILE_SECONDS
    if not file.exists():
        print(f"waiting for {file}", file=sys.stderr, flush=True)
    while not file.exists():
        if time.monotonic() > deadline:
            raise InputError(f"there is no cluster file {file}; `evosoma scheduler {file}` writes it")
        time.sleep(_POLL_SECONDS)
    found = _parse(file)
    if os.name == "posix" and file.stat().st_mode & 0o077:
        raise InputError(f"other users have access to {file}, which lets them run code as you; run: chmod 600 {file}")
    return found


@contextlib.contextmanager
def published(file: Path, address: str, security: Security) -> Iterator[None]:
    """Write the file for its owner alone, and delete it afterwards. Only another cluster file is ever replaced."""
    if file.exists():
        _parse(file)
    content = json.dumps({"address": address, "certificate": security.tls_ca_file, "key": security.tls_client_key})
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")  # Its mode is 0600.
    try:
        with os.fdopen(descriptor, "w") as stream:
            stream.write(content)
        Path(partial).replace(file)
        yield
    finally:
        Path(partial).unlink(missing_ok=True)
        with contextlib.suppress(FileNotFoundError):
            if file.read_text() == content:  # A later scheduler may have replaced it.
                file.unlink()
