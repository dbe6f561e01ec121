"""Paints the make-up, in white; the pack colours it."""

import numpy as np
from painting import both_sides, inside, outline, ramp, save, spot
from shapes import curve

if __name__ == "__main__":
    lips = ramp(inside(outline("lips")), -0.004, 0.009) * ramp(
        -inside(outline("mouth"), smooth=False), -0.003, 0.002
    )
    save("sweet-makeup", "lips.png", lips)
    save("sweet-makeup", "blush.png", spot(0.33, 0.22, 0.2, 0.15))

    eye = outline("right-eye")
    off_eyes = ramp(-both_sides(inside(eye, smooth=False)), 0, 0.005)
    shadow = np.minimum(1.25 * spot(0.255, -0.042, 0.16, 0.075) + 0.3 * spot(0.28, 0.02, 0.1, 0.04), 1)
    save("sweet-makeup", "eye-shadow.png", shadow * off_eyes)

    lid = curve(eye[8::-1], 40)
    thickness = np.interp(np.linspace(0, 1, 40), (0, 0.4, 1), (0.001, 0.009, 0.017))
    wing = eye[0] + (0.045, -0.026)
    stroke = [*lid, wing, *(lid - np.outer(thickness, (0, 1)))[-4::-1]]
    save("sweet-makeup", "liner.png", ramp(both_sides(inside(stroke, smooth=False)), -0.003, 0.003))
