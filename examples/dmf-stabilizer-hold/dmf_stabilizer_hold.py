"""A stabilizer that holds the face where it was until it has clearly moved."""

from dataclasses import replace

from dmf_core import hookimpl

CLEAR_MOVE = 0.02  # face widths


class Hold:
    def __init__(self):
        self.mesh = None

    def steady_face(self, sighting):
        face = sighting.face
        if self.mesh is None or abs(face.mesh - self.mesh).mean() > CLEAR_MOVE * face.pose.scale:
            self.mesh = face.mesh
        return replace(sighting, face=replace(face, mesh=self.mesh))

    def steady_layer(self, drawing):
        return drawing


@hookimpl
def dmf_stabilizers():
    return {"hold": Hold}
