"""Paints a puppy's ears, its nose, and a tongue that rolls out."""

import numpy as np
from painting import ramp
from sculpting import Sheet, mix, rgb
from shapes import EFFECTS

ASSETS = EFFECTS / "dog-face" / "assets"
GOLD, BROWN, DARK, CREAM, PINK = map(rgb, ("d9a05e", "a3642f", "5e361b", "f7e6cb", "de8f88"))
TONGUE_FRAMES, TONGUE_LENGTH = 12, 0.46

# fmt: off
STALK = [(0.19, -0.73), (0.235, -0.87), (0.33, -0.99), (0.52, -1.0), (0.65, -0.85), (0.61, -0.64),
         (0.49, -0.52), (0.36, -0.65)]
HOLLOW = [(0.34, -0.71), (0.35, -0.82), (0.43, -0.93), (0.6, -0.85), (0.58, -0.67), (0.48, -0.59)]
FLAP = [(0.32, -0.975), (0.43, -1.05), (0.6, -1.05), (0.76, -0.94), (0.86, -0.75), (0.865, -0.56),
        (0.78, -0.44), (0.67, -0.51), (0.585, -0.7), (0.48, -0.88)]
LEATHER = [(0, -0.108), (0.08, -0.1), (0.135, -0.062), (0.138, -0.005), (0.09, 0.052), (0.035, 0.082),
           (0, 0.092)]
JOWL = [(0, -0.11), (0.1, -0.095), (0.17, -0.025), (0.215, 0.06), (0.19, 0.125), (0.11, 0.152),
        (0.035, 0.137), (-0.02, 0.08), (-0.05, -0.04)]
# fmt: on


def ears():
    sheet = Sheet(0, -1.1, 0.92, -0.38, 700)
    stalk, hollow, flap = map(sheet.inside, (STALK, HOLLOW, FLAP))
    rooted = ramp(0.68 * (sheet.x - 0.34) - 0.73 * (sheet.y + 0.64), -0.03, 0.05)  # it fades into the hair
    lit, _ = sheet.light(sheet.dome(stalk, 0.1) - 0.7 * sheet.dome(hollow, 0.07))
    colour = (
        mix(mix(BROWN, GOLD, ramp(sheet.y, -0.65, -0.9)), PINK, ramp(hollow, -0.005, 0.035)) * lit[..., None]
    )
    sheet.paint(colour, ramp(stalk, 0, 0.01) * rooted)
    upwards = np.arctan2(sheet.y + 0.4, sheet.x - 0.2)
    sheet.fur(colour, (stalk > 0.004) * (hollow < 0) * rooted, upwards, 0.04, 1)
    sheet.fur(
        mix(colour, CREAM, 0.6 * rooted), 0.5 * (np.abs(hollow) < 0.012) * rooted, upwards + 0.35, 0.05, 2
    )
    sheet.shadow(0.62 * ramp(flap, -0.075, 0.005))

    lit, sheen = sheet.light(sheet.dome(flap, 0.13), 10)
    down = ramp(sheet.y + 0.03 * sheet.noise(3, 0.03), -1.0, -0.45)
    colour = mix(mix(GOLD, BROWN, ramp(down, 0, 0.6)), DARK, 0.75 * ramp(down, 0.5, 1))
    colour = colour * lit[..., None] + 0.1 * sheen[..., None] * CREAM
    sheet.paint(colour, ramp(flap, 0, 0.006))
    sheet.fur(colour, flap > 0.004, 0.1 + 1.55 * ramp(sheet.y, -1.2, -0.55), 0.05, 4)
    return sheet.picture(mirrored=True)


def nose():
    sheet = Sheet(-0.26, -0.16, 0.26, 0.2, 1400)
    jowl, x = sheet.inside(JOWL), np.abs(sheet.x)
    jowls = np.maximum(jowl, jowl[:, ::-1])
    leather = sheet.inside([*LEATHER, *((-x, y) for x, y in LEATHER[-2:0:-1])])
    lit, _ = sheet.light(sheet.dome(jowls, 0.07))
    colour = mix(GOLD, CREAM, ramp(sheet.y - 0.25 * x, -0.08, 0.04)) * (0.3 + 0.72 * lit[..., None])
    sheet.paint(colour, ramp(jowls, -0.004, 0.022))
    sheet.fur(colour, 0.7 * ramp(jowls, 0.004, 0.025), np.arctan2(sheet.y + 0.06, sheet.x), 0.022, 5)
    for dot in ((0.095, 0.095), (0.13, 0.07), (0.135, 0.108), (0.168, 0.08), (0.163, 0.043)):
        sheet.paint(DARK * 0.8, 0.85 * ramp(np.hypot(x - dot[0], sheet.y - dot[1]), 0.0075, 0.003))
    sheet.shadow(0.55 * np.roll(ramp(leather, -0.025, 0.008), 12, 0) + 0.3 * sheet.spot(0, 0.12, 0.016, 0.05))
    sheet.paint(DARK * 0.45, ramp(x, 0.006, 0.002) * ramp(sheet.y, 0.135, 0.115) * (sheet.y > 0))

    nostril = sheet.inside(
        [(0.036, 0), (0.052, -0.024), (0.085, -0.02), (0.118, -0.018), (0.09, 0.01), (0.058, 0.024)]
    )
    nostrils = ramp(np.maximum(nostril, nostril[:, ::-1]), -0.008, 0.008)
    groove = sheet.spot(0, 0.065, 0.005, 0.05)
    height = sheet.dome(leather, 0.085) - 0.012 * nostrils - 0.004 * groove + 0.00012 * sheet.noise(6, 0.002)
    lit, shine = sheet.light(height, 22)
    colour = rgb("33262a") * lit[..., None] ** 2 + 0.2 * shine[..., None]
    colour += 0.42 * sheet.spot(-0.018, -0.069, 0.048, 0.012)[..., None]
    sheet.paint(
        colour * (1 - 0.92 * np.maximum(nostrils, 0.6 * groove))[..., None], ramp(leather, -0.001, 0.002)
    )
    return sheet.picture()


def tongue(progress):
    """Its root is at y = 0, on the lower lip."""
    sheet = Sheet(-0.18, -0.08, 0.18, 0.52, 1000)
    x, y, end = np.abs(sheet.x), sheet.y, 0.05 + (TONGUE_LENGTH - 0.05) * np.sin(progress * np.pi / 2)
    half, tip = 0.108 + 0.042 * ramp(y, -0.06, 0.3), 0.05 + 0.1 * progress**2
    outline = 1 - np.hypot(x / half, np.maximum(y - end + tip, 0) / tip)
    depth, groove = outline * half, np.exp(-((x / 0.012) ** 2)) * ramp(y, 0.4, 0.15)
    lit, shine = sheet.light(
        0.55 * sheet.dome(depth, 0.09) - 0.007 * groove + 0.05 * ramp(y, -0.08, 0.09), 50
    )
    colour = mix(rgb("ec7f8a"), rgb("c04558"), 0.6 * groove + 0.5 * ramp(depth, 0.04, 0))
    colour = mix(colour * (0.2 + 0.85 * lit[..., None]), rgb("4a0f1c"), ramp(y, 0.04, -0.06))
    wet = sheet.spot(-0.062, 0.17, 0.016, 0.075) + 0.55 * sheet.spot(0.066, 0.14, 0.011, 0.05)
    sheet.paint(0, 0.3 * np.roll(ramp(depth, -0.02, 0.015), 14, 0) * ramp(y, 0, 0.06))
    colour = colour + (0.12 * shine * ramp(y, 0, 0.05) + 0.24 * wet)[..., None]
    sheet.paint(colour, ramp(depth, -0.002, 0.003) * ramp(y, -0.075, -0.035))

    if radius := 0.05 * np.sqrt(1 - progress):  # what is still rolled up shows its underside
        across = np.interp(end, sheet.y[:, 0], half[:, 0]) * (1 - 0.4 * progress**3)
        roll = radius * (1 - ((x / across) ** 4 + (np.abs(y - end + radius) / radius) ** 2.4) ** 0.4)
        there = ramp(progress, 1, 0.8)
        sheet.shadow(0.35 * there * ramp(roll, -0.03, 0))
        lit, shine = sheet.light(sheet.dome(roll, radius), 20)
        sheet.paint(
            rgb("dd6c80") * lit[..., None] + 0.2 * shine[..., None], there * ramp(roll, -0.002, 0.002)
        )
    return sheet.picture()


if __name__ == "__main__":
    ears().save(ASSETS / "ears.png")
    nose().save(ASSETS / "nose.png")
    first, *others = map(tongue, np.linspace(0, 1, TONGUE_FRAMES))
    first.save(ASSETS / "tongue.webp", save_all=True, append_images=others, lossless=True, duration=33)
