"""Models both pairs of glasses."""

import numpy as np
import trimesh
from shapes import bar, curve, material, mirrored, save, sheet

LEAN = 0.09
GLASS = material((0.13, 0.165, 0.2), 0.1, metallic=1.0, opacity=0.125)
STEEL = material((0.8, 0.8, 0.82), 0.3, metallic=1.0)


def on_front(points, forward=0.0):
    """Onto the front of the frame, which curves round the face and leans in at the bottom."""
    x, y = points[..., 0], points[..., 1]
    return np.stack([x, y, -0.205 + 0.26 * x**2 + LEAN * y - forward], -1)


def lenses(outline):
    middle, reach = outline.mean(0), np.linspace(0.01, 1, 10)[:, None, None]
    flat = middle + reach * (outline - middle)
    bulge = 0.55 * (0.03 - ((flat - middle) ** 2).sum(2))
    pair = mirrored([sheet(on_front(flat, bulge - bulge[-1].mean()), GLASS)])
    both = trimesh.util.concatenate([trimesh.Trimesh(m.vertices, m.faces, process=False) for m in pair])
    both.visual = trimesh.visual.TextureVisuals(material=GLASS)
    return both


def arm(hinge_x, height, heights, thickness, finish):
    """From the hinge along the temple, then in behind the ear, where the head hides it."""
    z = on_front(np.array([hinge_x, height]))[2]
    points = [(hinge_x, height, z), (hinge_x + 0.002, height + 0.003, 0.1), (0.512, height + 0.014, 0.38)]
    path = curve([*points, (0.508, height + 0.022, 0.5), (0.49, height + 0.032, 0.6)], 48)
    return bar(
        path, np.interp(np.linspace(0, 1, 48), (0, 0.45, 1), heights), thickness, finish, back=(1, 0, 0)
    )


def rivet(x, y):
    ball = trimesh.creation.icosphere(2)
    ball.vertices = ball.vertices * (0.011, 0.005, 0.004) + on_front(np.array([x, y]), 0.016)
    ball.visual = trimesh.visual.TextureVisuals(material=STEEL)
    return ball


def full_frame():
    acetate = material((0.004, 0.004, 0.004), 0.2)
    corners = [(0.075, -0.035), (0.115, -0.088), (0.25, -0.106), (0.40, -0.094), (0.458, -0.05)]
    outline = curve(
        [*corners, (0.452, 0.06), (0.40, 0.158), (0.27, 0.186), (0.15, 0.158), (0.09, 0.06)], closed=True
    )
    rim = bar(
        on_front(outline),
        np.interp(outline[:, 1], (-0.1, 0, 0.18), (0.044, 0.031, 0.025)),
        0.028,
        acetate,
        squareness=2.3,
    )
    end = bar(
        on_front(curve([(0.44, -0.064), (0.48, -0.063), (0.517, -0.06)], 8)),
        np.linspace(0.07, 0.048, 8),
        0.029,
        acetate,
        squareness=2.3,
    )
    bridge = bar(
        on_front(curve([(-0.085, -0.036), (0, -0.053), (0.085, -0.036)], 16)),
        0.038,
        0.027,
        acetate,
        squareness=2.3,
    )
    side = [rim, end, rivet(0.487, -0.063), arm(0.508, -0.06, (0.05, 0.036, 0.026), 0.02, acetate)]
    save([*mirrored(side), bridge, lenses(outline)], "black-full-frame-glasses", "glasses.glb")


def half_frame():
    amber = material((0.052, 0.013, 0.005), 0.2)
    gold = material((0.9, 0.66, 0.32), 0.34, metallic=1.0)
    top = [(0.078, -0.012), (0.105, -0.068), (0.25, -0.096), (0.40, -0.084)]
    outline = curve(
        [*top, (0.45, -0.02), (0.43, 0.085), (0.37, 0.148), (0.26, 0.168), (0.15, 0.135), (0.095, 0.065)],
        closed=True,
    )
    brow = curve([(0.076, 0.0), *top[1:], (0.47, -0.066), (0.517, -0.058)], 64)
    widths = np.interp(np.linspace(0, 1, 64), (0, 0.25, 0.6, 0.82, 1), (0.014, 0.03, 0.04, 0.058, 0.04))
    side = [
        bar(on_front(brow), widths, 0.028, amber, squareness=2.3),
        bar(on_front(outline), 0.009, 0.012, gold),
        rivet(0.48, -0.064),
        arm(0.51, -0.058, (0.034, 0.02, 0.022), 0.015, amber),
    ]
    bridge = bar(
        on_front(curve([(-0.085, -0.022), (0, -0.043), (0.085, -0.022)], 16), 0.006), 0.017, 0.016, gold
    )
    save([*mirrored(side), bridge, lenses(outline)], "half-frame-glasses", "glasses.glb")


if __name__ == "__main__":
    full_frame()
    half_frame()
