"""Two real photographs of red boats. They are fetched only when chosen, and kept in the user's cache."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from grader.explore.photos import PhotoError, read_photo

ADDRESS = (
    "https://raw.githubusercontent.com/ZhengyuZhao/Targeted-Transfer/"
    "2e0b6d0b581a14bc43836f69b04dc431cabcd05f/dataset/images/"
)
SIDE = 299
SECONDS_TO_ANSWER = 10


@dataclass(frozen=True)
class RemotePhoto:
    filename: str
    sha256: str
    photographer: str
    flickr_page: str

    @property
    def credit(self) -> str:
        return (
            f"Photograph by {self.photographer}, flickr.com/photos/{self.flickr_page}, CC BY 2.0. "
            "Cropped and resized for the NIPS 2017 adversarial competition."
        )

    def load(self) -> np.ndarray:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        try:
            path = pooch.retrieve(
                ADDRESS + self.filename,
                known_hash=f"sha256:{self.sha256}",
                fname=self.filename,
                path=pooch.os_cache("pixels-to-decisions"),
                downloader=pooch.HTTPDownloader(timeout=SECONDS_TO_ANSWER),
            )
        except PermissionError as error:
            raise PhotoError(
                "The photograph could not be saved: the cache folder is not writable."
            ) from error
        except OSError as error:
            raise PhotoError("The photograph could not be downloaded. Are you online?") from error
        except ValueError as error:
            raise PhotoError("The download is not the expected photograph, so it was thrown away.") from error
        return read_photo(Path(path).read_bytes(), SIDE)


CANOE = RemotePhoto(
    "55599050147071cc.png",
    "5bcd5d19a9d31130eea86109493ce01b5fa2ff76f9467026ac96e46b6b147991",
    "Virginia State Parks",
    "vastateparksstaff/27512988611",
)
RED_BOAT = RemotePhoto(
    "d7c8008bf74f2324.png",
    "c74e932e29d74dadec4a0ee843bfddfad5d86a17ff6eeab6392a0969fb362f59",
    "C Watts",
    "watts_photos/28869458692",
)
