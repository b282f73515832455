"""Machine code on disk. A file that is damaged, or cannot be read or written, counts as absent."""

import contextlib
import hashlib
import os
import uuid
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _checksum(file: Path, content: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + content).digest()


class CacheFiles:
    """One function's files, one for each target, so that processes share no index. Without a key there are none."""

    def __init__(self, key: str | None) -> None:
        self.key = key

    def _file(self, target: str) -> Path:
        folder = os.environ.get("EVOSOMA_CACHE") or platformdirs.user_cache_dir("evosoma")
        return Path(folder, f"{self.key}-{hashlib.sha256(target.encode()).hexdigest()[:12]}.nbc")

    def read(self, target: str) -> bytes | None:
        if self.key is None:
            return None
        try:
            stored = (file := self._file(target)).read_bytes()
        except (OSError, RuntimeError):  # The second is for an account without a home folder.
            return None
        content = stored[_CHECKSUM_BYTES:]
        return content if stored[:_CHECKSUM_BYTES] == _checksum(file, content) else None

    def write(self, target: str, content: bytes) -> None:
        if self.key is None:
            return
        with contextlib.suppress(OSError, RuntimeError):
            file = self._file(target)
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial = file.with_suffix(f".{uuid.uuid4().hex}.tmp")
            try:
                partial.write_bytes(_checksum(file, content) + content)
                partial.replace(file)
            finally:
                partial.unlink(missing_ok=True)
