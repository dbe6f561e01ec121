"""A square card as glTF, written by hand so that no exporter decides what it holds."""

import json
from base64 import b64encode
from io import BytesIO

import numpy as np
from PIL import Image

CORNERS = np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]], np.float32)  # clockwise from top left
UV = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
COMPONENTS = {"uint8": 5121, "uint16": 5123, "float32": 5126}


def data_uri(content):
    return "data:application/octet-stream;base64," + b64encode(content).decode()


def quarters(*colours):
    """A PNG; the colours go clockwise from the top left."""
    picture, file = Image.new("RGBA", (64, 64)), BytesIO()
    for colour, (x, y) in zip(colours, UV.astype(int) * 32, strict=True):
        picture.paste(colour, (x, y, x + 32, y + 32))
    picture.save(file, "PNG")
    return file.getvalue()


def card(pbr=None, texture=None, info=None, attributes=None, **material):
    arrays = {"indices": np.uint16([[0], [2], [1], [0], [3], [2]]), "POSITION": CORNERS, "TEXCOORD_0": UV}
    arrays |= attributes or {}
    places = {name: index for index, name in enumerate(arrays)}
    pbr = (
        {"metallicFactor": 0}
        | ({"baseColorTexture": {"index": 0, **(info or {})}} if texture else {})
        | (pbr or {})
    )
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"indices": places.pop("indices"), "attributes": places, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": pbr, **material}],
        "textures": [{"source": 0}],
        "images": [{"uri": data_uri(texture or b"")}],
        "buffers": [{"uri": data_uri(a.tobytes()), "byteLength": a.nbytes} for a in arrays.values()],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, a in enumerate(arrays.values())],
        "accessors": [
            {
                "bufferView": i,
                "componentType": COMPONENTS[a.dtype.name],
                "normalized": i > 0 and a.dtype != np.float32,
                "count": len(a),
                "type": ["SCALAR", "VEC2", "VEC3", "VEC4"][a.shape[1] - 1],
            }
            for i, a in enumerate(arrays.values())
        ],
    }


def write(folder, tree):
    (folder / "card.gltf").write_text(json.dumps(tree))
    return "card.gltf"
