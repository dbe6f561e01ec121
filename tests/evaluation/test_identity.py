from importlib.metadata import distribution

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import photo, quick

from dmf_core.frame import warp
from dmf_plugins.collection import largest_face
from dmf_plugins.evaluation import identity
from dmf_plugins.recognition.embedders import DLIB_WEIGHTS, dlib_embedder


def embeddings(rng, count):
    vectors = 1 + 0.4 * rng.normal(size=(count, 16))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@quick
@given(st.integers(0, 99), st.integers(2, 12))
def test_the_figures_are_the_papers(seed, count):
    rng, record = np.random.default_rng(seed), identity.Identity()
    s, e = embeddings(rng, count), embeddings(rng, count)
    ratio = {(i, j): e[i] @ e[j] / (s[i] @ s[j]) for i in range(count) for j in range(count) if i != j}
    assert list(map(record.add, s, e))[1:] == pytest.approx([ratio[i, i + 1] for i in range(count - 1)])
    assert record.tg_id() == pytest.approx(np.mean(list(ratio.values())))


def test_a_long_video_is_thinned_evenly(monkeypatch):
    rng = np.random.default_rng(0)
    source = embeddings(rng, 1000)
    edited = np.vstack([source[:500], np.abs(source[500:]) * np.repeat([1, -1], [12, 4])])

    def tg_id():
        record = identity.Identity()
        list(map(record.add, source, edited))
        return record.tg_id()

    whole = tg_id()
    monkeypatch.setattr(identity, "MAX_FRAMES", 100)
    assert whole < 0.8 and tg_id() != whole and tg_id() == pytest.approx(whole, abs=0.03)


def test_our_embedding_and_alignment_agree_with_dlibs():
    dlib = pytest.importorskip("dlib")
    models = distribution("face_recognition_models").locate_file("face_recognition_models/models")
    theirs, ours, picture = dlib.face_recognition_model_v1(str(DLIB_WEIGHTS)), dlib_embedder(), photo()
    chip = warp(picture, ours.alignment(largest_face(picture).mesh), (150, 150))
    assert ours.network(chip) == pytest.approx(list(theirs.compute_face_descriptor(chip)), abs=1e-4)
    predictor = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    vector = np.array(
        theirs.compute_face_descriptor(picture, predictor(picture, dlib.rectangle(80, 110, 176, 206)))
    )
    assert ours.embed(chip) @ vector / np.linalg.norm(vector) > 0.99
