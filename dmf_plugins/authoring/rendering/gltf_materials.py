"""A glTF material, with its textures' samplers and transforms."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image
from trimesh.visual.gloss import specular_to_pbr

from dmf_plugins.authoring.rendering.meshes import Material, Texture
from dmf_plugins.authoring.rendering.pictures import texture_pixels

TRANSFORM, TRANSMISSION = "KHR_texture_transform", "KHR_materials_transmission"
GLOSSINESS, WEBP = "KHR_materials_pbrSpecularGlossiness", "EXT_texture_webp"
_WRAPS = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_NEAREST = 9728


def read_material(tree: dict, index: int, image: Callable[[int], np.ndarray]) -> Material:
    entry = tree["materials"][index]
    extensions = entry.get("extensions", {})
    keys = entry | extensions.get(GLOSSINESS, entry.get("pbrMetallicRoughness", {}))
    slots = "baseColor", "metallicRoughness", "normal", "diffuse", "specularGlossiness"
    infos = {key: keys[key] for slot in slots if (key := f"{slot}Texture") in keys}
    keys |= {key: _texture(tree, info, image) for key, info in infos.items()}
    if GLOSSINESS in extensions:
        keys |= _as_metallic_roughness(keys)
    glass = extensions.get(TRANSMISSION, {})
    transmission = float(glass.get("transmissionFactor", 0))
    if "transmissionTexture" in glass:
        transmission *= _texture(tree, glass["transmissionTexture"], image).pixels[..., 0].mean() / 255
    red, green, blue, alpha = map(float, [*keys.get("baseColorFactor", (1, 1, 1)), 1][:4])
    return Material(
        colour=np.array([red, green, blue]),
        metallic=float(keys.get("metallicFactor", 1)),
        roughness=float(keys.get("roughnessFactor", 1)),
        alpha_mode=keys.get("alphaMode", "OPAQUE"),
        alpha=alpha,
        alpha_cutoff=float(keys.get("alphaCutoff", 0.5)),
        transmission=transmission,
        normal_scale=float(infos.get("normalTexture", {}).get("scale", 1)),
        colour_texture=keys.get("baseColorTexture"),
        alpha_texture=keys.get("baseColorTexture"),
        metallic_roughness_texture=keys.get("metallicRoughnessTexture"),
        normal_texture=keys.get("normalTexture"),
    )


def _texture(tree: dict, info: dict, image: Callable[[int], np.ndarray]) -> Texture:
    texture, transform = tree["textures"][info["index"]], info.get("extensions", {}).get(TRANSFORM, {})
    sampler = tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
    cos, sin = (function(transform.get("rotation", 0)) for function in (np.cos, np.sin))
    to_uv = np.eye(3)
    to_uv[:2, :2] = np.array([[cos, sin], [-sin, cos]]) * transform.get("scale", 1)
    to_uv[:2, 2] = transform.get("offset", 0)
    along_u, along_v = (_WRAPS.get(sampler.get(axis, 0), "repeat") for axis in ("wrapS", "wrapT"))
    pixels = image(texture.get("extensions", {}).get(WEBP, texture)["source"])
    uv_map = transform.get("texCoord", info.get("texCoord", 0))
    return Texture(pixels, to_uv, (along_u, along_v), sampler.get("magFilter") == _NEAREST, uv_map)


def _as_metallic_roughness(keys: dict) -> dict:
    old = {key: keys[key] for key in ("diffuseTexture", "specularGlossinessTexture") if key in keys}
    converted = specular_to_pbr(**keys | {key: Image.fromarray(old[key].pixels) for key in old})
    pictures = {key: picture for key, picture in converted.items() if isinstance(picture, Image.Image)}
    return converted | {
        key: replace(next(iter(old.values())), pixels=texture_pixels(picture))
        for key, picture in pictures.items()
    }
