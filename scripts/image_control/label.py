"""Labels a folder of portraits for the encoder's training. Every label is model-labelled.

python scripts/image_control/label.py DATA_FOLDER selfie_segmentation.tflite -o .training/labels

DATA_FOLDER holds faces, light_probes and teachers. tags.toml says who has headwear, hands or glasses.
"""

import argparse
import tomllib
from pathlib import Path

import cv2
import numpy as np
from backdrops import read_panoramas
from outlines import Outliner
from photos import face_in, sitter_of
from sitters import Sitter, save_sitters
from teachers import Teachers

from dmf_plugins.collection import list_photos
from dmf_plugins.media.photo.reader import read_photo

TAGS = tomllib.loads(Path(__file__).with_name("tags.toml").read_text())


def tagged(sitter: Sitter, outliner: Outliner) -> Sitter:
    stem, labels = Path(sitter.name).stem, dict(sitter.labels)
    tags = frozenset(tag for tag, stems in TAGS.items() if stem in stems)
    if "headwear" in tags:
        labels["headwear"] = outliner.headwear(sitter)
    if "hands" in tags:
        labels["front"] = outliner.hand(sitter, np.array(TAGS["hands"][stem], float))
    return sitter._replace(labels=labels, tags=tags)


def save(sitters: list[Sitter], probes: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_sitters([sitter for sitter in sitters if "unusable" not in sitter.tags], folder / "sitters.pkl")
    for index, panorama in enumerate(read_panoramas(probes)):
        cv2.imwrite(str(folder / f"panorama-{index}.jpg"), panorama)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("selfie_model", type=Path, help="from the MediaPipe 0.10.21 wheel")
    parser.add_argument("--output", "-o", type=Path, required=True)
    options = parser.parse_args()
    teachers = Teachers(options.data / "teachers" / "hair_segmentation.tflite", options.selfie_model)
    sitters, outliner = [], Outliner()
    for path in list_photos(options.data / "faces"):
        if face := face_in(pixels := read_photo(path)):
            name = path.relative_to(options.data / "faces").as_posix()
            sitters.append(tagged(sitter_of(name, pixels, face, teachers), outliner))
    save(sitters, options.data / "light_probes", options.output)


if __name__ == "__main__":
    main()
