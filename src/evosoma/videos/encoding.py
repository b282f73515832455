"""From pictures to an MP4 or a GIF, through the FFmpeg that imageio-ffmpeg ships."""

import contextlib
import itertools
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import imageio_ffmpeg
from PIL import Image

from evosoma.errors import EvosomaError
from evosoma.runs.files import replacing

_H264 = "-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart"


def encode(frames: Iterator[Image.Image], rate: float, width: int | None, path: Path) -> None:
    """`rate` is in frames a second. An older file stays whole until the new one is."""
    first = next(frames)
    raw = f"-f rawvideo -pix_fmt rgb24 -s {first.width}x{first.height} -r {rate} -i -"
    raw += f" -vf scale={width // 2 * 2}:-2:flags=area" if width else ""
    pixels = (frame.tobytes() for frame in itertools.chain([first], frames))
    name = f"video{path.suffix.lower()}"
    with tempfile.TemporaryDirectory(prefix="evosoma-") as folder:
        if name.endswith(".mp4"):
            _ffmpeg(f"{raw} {_H264} {name}", folder, pixels)
        else:  # A palette needs every frame first; in one pass, they would all wait in memory.
            _ffmpeg(f"{raw} -c:v qtrle -pix_fmt rgb24 lossless.mov", folder, pixels)
            _ffmpeg("-i lossless.mov -vf palettegen=max_colors=128 palette.png", folder)
            _ffmpeg(f"-i lossless.mov -i palette.png -lavfi paletteuse=dither=none:diff_mode=rectangle {name}", folder)
        with Path(folder, name).open("rb") as video, replacing(path) as file:
            shutil.copyfileobj(video, file)


def _ffmpeg(arguments: str, folder: str, feed: Iterable[bytes] = ()) -> None:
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
            raise EvosomaError(f"FFmpeg failed ({cause}); check that {tempfile.gettempdir()} has free space")
