"""From pictures to an MP4 or a GIF, through the FFmpeg that imageio-ffmpeg ships."""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import imageio_ffmpeg
from PIL import Image

from evosoma.errors import EvosomaError

_H264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart"


def encode(frames: Iterator[Image.Image], rate: float, width: int | None, path: Path) -> None:
    """`rate` is in frames a second. The folder of `path` is a temporary one."""
    first = next(frames)
    raw = f"-f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {rate} -i -"
    raw += f" -vf scale={width // 2 * 2}:-2:flags=area" if width else ""
    pixels = (frame.tobytes() for frame in itertools.chain([first], frames))
    name, folder = path.name, path.parent
    if name.endswith(".mp4"):
        _ffmpeg(f"{raw} {_H264} {name}", folder, pixels)
    else:  # A palette needs every frame first; in one pass, they would all wait in memory.
        _ffmpeg(f"{raw} -c:v qtrle -pix_fmt rgb24 lossless.mov", folder, pixels)
        _ffmpeg("-i lossless.mov -vf palettegen=max_colors=128 palette.png", folder)
        _ffmpeg(f"-i lossless.mov -i palette.png -lavfi paletteuse=dither=none:diff_mode=rectangle {name}", folder)


def _ffmpeg(arguments: str, folder: Path, feed: Iterable[bytes] = ()) -> None:
    try:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), "-loglevel", "error", *arguments.split()]
    except RuntimeError:
        raise EvosomaError("there is no FFmpeg for this system; install one and put it on the PATH") from None
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, cwd=folder)
        assert process.stdin
        try:
            with contextlib.suppress(BrokenPipeError), process.stdin:  # The log says why FFmpeg stopped reading.
                process.stdin.writelines(feed)
            process.wait()
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            log.seek(0)
            cause = " ".join(log.read().decode(errors="replace").split())[:300]
            full = f"; free some space in {tempfile.gettempdir()}" if "No space left" in cause else ""
            raise EvosomaError(
                f"FFmpeg ({command[0]}) ended with status {process.returncode}: {cause or 'no message'}{full}"
            )
