import json

import numpy as np
import pytest
import torch
from PIL import Image
from samples import changed, photo, run_dmf
from transformers import (
    BertTokenizer,
    BlipConfig,
    BlipForConditionalGeneration,
    BlipImageProcessor,
    BlipProcessor,
)

from dmf_core import DmfError
from dmf_plugins.authoring.dataset import DatasetRecipe, make_dataset
from dmf_plugins.publishing.scaffold import create_project


@pytest.fixture
def job(tmp_path):
    (tmp_path / "faces").mkdir()
    for n in range(6):
        Image.fromarray(photo(zoom=1 + n / 20)).save(tmp_path / "faces" / f"{n}.png")
    Image.new("RGB", (64, 64)).save(tmp_path / "faces" / "nobody.png")
    return [create_project("cat-ears", tmp_path)], tmp_path / "faces", tmp_path / "data"


def records(output):
    return [json.loads(line) for line in (output / "train" / "metadata.jsonl").read_text().splitlines()]


def test_records_hold_source_edit_and_prompt(job, capfd):
    [project], faces, output = job
    status, out, _ = run_dmf(capfd, "dataset", project, "--faces", faces, "-o", output)
    assert status == 0 and "6 records" in out and "nobody.png" in out
    helmet_on_the_right = []
    for record in records(output):
        source, edited = (
            np.asarray(Image.open(output / "train" / record[f"{k}_file_name"])) for k in ("source", "edited")
        )
        assert source.shape == (256, 256, 3)
        assert changed(source, edited)[:128].sum() > 1000 and not changed(source, edited)[150:].any()
        assert record["prompt"] in [
            f"a photo of a person {word} cat ears" for word in ("with", "wearing", "and")
        ]
        helmet_on_the_right.append(source[:, :25].mean() < source[:, -25:].mean())
    mirrored = [record["mirrored"] for record in records(output)]
    assert set(mirrored) == {True, False} and helmet_on_the_right == [not flag for flag in mirrored]


def test_an_interrupted_dataset_ends_up_the_same(job, tmp_path):
    make_dataset(*job, count=3)
    with (job[2] / "train" / "metadata.jsonl").open("a") as file:
        file.write('{"source_file_na')
    assert make_dataset(*job).added == 3
    make_dataset(*job[:2], tmp_path / "whole")
    assert records(job[2]) == records(tmp_path / "whole")


def test_other_settings_and_other_peoples_folders_are_refused(job):
    make_dataset(*job, count=1)
    with pytest.raises(DmfError, match="size changed"):
        make_dataset(*job, DatasetRecipe(size=128))
    with pytest.raises(DmfError, match="not empty"):
        make_dataset(*job[:2], job[0][0])


def test_blip_loads_from_a_folder_and_its_caption_starts_the_prompt(job, tmp_path):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "astronaut"]
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    text = tiny | {"vocab_size": len(words), "bos_token_id": 2, "sep_token_id": 3, "eos_token_id": 3}
    torch.manual_seed(0)
    model = BlipForConditionalGeneration(
        BlipConfig(text_config=text, vision_config=tiny | {"image_size": 32})
    )
    model.text_decoder.cls.predictions.decoder.bias.data[5] = 100
    model.save_pretrained(tmp_path / "blip")
    pictures = BlipImageProcessor(size={"height": 32, "width": 32})
    BlipProcessor(pictures, BertTokenizer(str(tmp_path / "vocab.txt"))).save_pretrained(tmp_path / "blip")
    make_dataset(*job, DatasetRecipe(captioner="blip", captioner_model=str(tmp_path / "blip")), count=1)
    [record] = records(job[2])
    assert record["prompt"].startswith("astronaut astronaut") and record["prompt"].endswith(" cat ears")


def test_touched_art_is_the_same_art(job):
    make_dataset(*job, count=1)
    (job[0][0] / "assets" / "ears.png").touch()
    assert make_dataset(*job, count=2).added == 1
